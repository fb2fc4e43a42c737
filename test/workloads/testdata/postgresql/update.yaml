apps:
  db:
    files:
      /etc/postgresql/postgresql.conf: |
        listen_addresses = '*'
        max_connections = 23
