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

- story: rent a bike step by step
  steps:
  - intent: rent_bike
  - action: rental_form
  - active_loop: rental_form
  - intent: inform
  - action: rental_form
  - active_loop: null
  - action: utter_booked
