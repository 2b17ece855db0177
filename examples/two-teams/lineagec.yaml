members: [teams/*]

vars:
  host: dwh-dev.example.com

environments:
  prod: {host: dwh.example.com}

policies:
  require:
    - {attribute: Owner, where: {CDE: "true"}, reason: someone answers for each critical data element}
