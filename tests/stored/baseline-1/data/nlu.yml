version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hello
    - good day
- intent: leave
  examples: |
    - Good day!
    - off to [Oslo] (city)
