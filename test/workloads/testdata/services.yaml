apiVersion: mlplat/v1
name: shop
models:
  iris:
    image: mlplat.test/model:1
    version: v1
    replicas: 2
apps:
  web:
    image: mlplat.test/app:1
    nodePort: 30080
    needs: [iris]
