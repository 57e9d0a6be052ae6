"""Tables, figures and pages, made from the result tables alone."""
