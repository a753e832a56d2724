version: "3.1"

stories:
- story: cancel a booking
  steps:
  - intent: cancel_booking
  - action: utter_confirm_cancel
  - intent: affirm
  - action: utter_cancelled

- story: keep a booking after all
  steps:
  - intent: cancel_booking
  - action: utter_confirm_cancel
  - intent: deny
  - action: utter_kept
