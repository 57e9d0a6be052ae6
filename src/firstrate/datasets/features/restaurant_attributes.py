"""The default attributes of a Yelp business: cuisine, price and facilities, 51 in all."""

CUISINES = [
    "American (New)", "American (Traditional)", "Asian Fusion", "Barbeque", "Breakfast & Brunch",
    "Buffets", "Burgers", "Cafes", "Cajun/Creole", "Chicken Wings", "Chinese", "Delis", "Diners",
    "Fast Food", "French", "Greek", "Indian", "Italian", "Japanese", "Korean", "Mediterranean",
    "Mexican", "Middle Eastern", "Pizza", "Salad", "Sandwiches", "Seafood", "Southern",
    "Steakhouses", "Sushi Bars", "Thai", "Vegetarian", "Vietnamese",
]  # fmt: skip
PRICES = ["price=low", "price=medium", "price=high", "price=very high"]
FACILITIES = [
    "accepts credit cards", "alcohol", "caters", "delivery", "drive thru", "good for groups",
    "good for kids", "has tv", "outdoor seating", "parking", "reservations", "take out",
    "wheelchair accessible", "wifi",
]  # fmt: skip
DEFAULTS = CUISINES + PRICES + FACILITIES
