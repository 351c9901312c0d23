shop:
  discount-percent: 5
