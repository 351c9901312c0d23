# Shared by every application.
management:
  endpoints:
    web:
      exposure:
        include: health, bustrace
