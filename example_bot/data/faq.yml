version: "3.1"

nlu:
- intent: faq/hours
  examples: |
    - what are your opening hours?
    - are you open at night?
    - when do you close?
    - are you open on Sundays?
    - do you operate on public holidays?
    - how early do you open?

- intent: faq/helmets
  examples: |
    - do I have to wear a helmet?
    - do you provide helmets?
    - is a helmet included?
    - can I borrow a helmet?
    - should I bring my own helmet?

- intent: faq/age
  examples: |
    - how old do I have to be?
    - is there a minimum age?
    - can my 14-year-old ride?
    - are teenagers allowed to ride?
    - what is the age limit?

- intent: faq/trains
  examples: |
    - can I take the bike on a train?
    - are your bikes allowed on the tram?
    - may I bring it on the bus?
    - can it go on public transport?
    - is it OK to take it on the metro?

responses:
  utter_faq/hours:
  - text: The stations are open day and night, all year.
  utter_faq/helmets:
  - text: We don't lend helmets. The law doesn't ask for one, but we recommend it.
  utter_faq/age:
  - text: Riders must be 16 or older.
  utter_faq/trains:
  - text: Our bikes may go on trains and the metro, but not on trams or buses.
