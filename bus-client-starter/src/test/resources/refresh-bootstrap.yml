shop:
  name: from-bootstrap
