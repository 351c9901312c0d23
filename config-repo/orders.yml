shop:
  greeting: Hello
  discount-percent: 0
