table items = "absent.csv"
