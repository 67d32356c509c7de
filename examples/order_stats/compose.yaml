# Kafka and MySQL for trying the job on this machine:
#   docker compose up --wait
#   MYSQL_DSN='streamgen:streamgen@tcp(127.0.0.1:3306)/streamgen' go run . run
services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    healthcheck:
      # Healthy once the topic exists.
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server localhost:9092 --create --if-not-exists --topic order-topic --partitions 4
      interval: 15s
      start_period: 2m

  mysql:
    image: mysql:8.4
    ports: ["127.0.0.1:3306:3306"]
    environment:
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_DATABASE: streamgen
      MYSQL_USER: streamgen
      MYSQL_PASSWORD: streamgen
    healthcheck:
      # Over TCP, which the server that sets up the database does not offer.
      test: mysqladmin ping --host=127.0.0.1 --silent
      interval: 5s
      start_period: 2m
