server:
  port: 8888
  tomcat:
    # Every node keeps a connection for its check-ins.
    max-connections: 20000
    max-keep-alive-requests: -1
    accept-count: 1000
    # So that a sender whose body is too large still gets to read the 413.
    max-swallow-size: 64MB

spring:
  application:
    name: busbar
  main:
    banner-mode: off
  mvc:
    problemdetails.enabled: true
    async.request-timeout: 6m
  servlet:
    multipart.enabled: false
  cloud:
    refresh.enabled: false
    loadbalancer.enabled: false

eureka:
  client:
    enabled: false
    fetch-registry: false

management:
  endpoints.web.exposure.include: health, info, prometheus
  endpoint.health:
    show-details: when-authorized
    roles: VIEWER, OPERATOR, ADMIN
    probes.enabled: true
  observations.enable:
    spring.security: false
    # Its meters are tagged with the requested name, so made-up names would fill the heap.
    spring.cloud.config: false

logging.level:
  qpid: warn
  org.apache.qpid: warn
  org.apache.kafka: warn
  org.flywaydb: warn
  com.zaxxer.hikari: warn
  org.springframework.integration: warn
  org.springframework.cloud.stream: warn
  # It logs a stack trace for every unknown label.
  org.springframework.cloud.config.server.environment.EnvironmentController: error
