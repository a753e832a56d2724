version: "3.1"

stories:
- story: prices, then goodbye
  steps:
  - user: |
      hello there
    intent: greet
  - action: utter_greet
  - user: |
      what does an hour cost?
    intent: ask_prices
  - action: utter_prices
  - user: |
      ok bye
    intent: goodbye
  - action: utter_goodbye

- story: a cancellation
  steps:
  - user: |
      I want to cancel my reservation
    intent: cancel_booking
  - action: utter_confirm_cancel
  - user: |
      yes, go ahead
    intent: affirm
  - action: utter_cancelled

- story: a cancellation called off
  steps:
  - user: |
      cancel the booking please
    intent: cancel_booking
  - action: utter_confirm_cancel
  - user: |
      no, keep it
    intent: deny
  - action: utter_kept

- story: a repair
  steps:
  - user: |
      the back tyre is flat
    intent: report_damage
  - action: utter_damage

- story: a rental in one sentence
  steps:
  - user: |
      book a [tandem](bike_type) from [Stadium]{"entity": "station", "role": "pickup"} to [West Gate]{"entity": "station", "role": "return"}
    intent: rent_bike
  - action: rental_form
  - active_loop: rental_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_booked
