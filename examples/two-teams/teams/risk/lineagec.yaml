connection: risk
