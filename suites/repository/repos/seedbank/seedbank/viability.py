def advice(lot, today, rules):
    if lot.germination < rules["threshold_percent"]:
        return "regrow"
    year, month = lot.tested
    age = (today.year - year) * 12 + today.month - month
    return "test" if age >= rules["retest_months"] else None
