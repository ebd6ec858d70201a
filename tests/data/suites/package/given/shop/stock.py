STOCK = {"tea": 3}
