# What the other recipes build with. Java 21 is the version in the official Kafka image.
conda_env "$OUT" python=3.11 pip openjdk=21 maven
