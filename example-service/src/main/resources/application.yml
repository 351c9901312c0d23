spring:
  application:
    name: orders
  config:
    import: configserver:http://node:${BUSBAR_NODE_TOKEN}@${BUSBAR_ADDRESS:localhost:8888}
  # The server's embedded broker takes the node token as its password.
  rabbitmq:
    username: node
    password: ${BUSBAR_NODE_TOKEN}
  cloud:
    stream:
      default-binder: rabbit
  cache:
    cache-names: prices
    caffeine:
      spec: maximumSize=10000,recordStats
