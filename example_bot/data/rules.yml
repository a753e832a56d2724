version: "3.1"

rules:
- rule: answer greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: answer goodbye
  steps:
  - intent: goodbye
  - action: utter_goodbye

- rule: answer thank
  steps:
  - intent: thank
  - action: utter_welcome

- rule: answer ask_if_bot
  steps:
  - intent: ask_if_bot
  - action: utter_i_am_a_bot

- rule: answer talk_to_staff
  steps:
  - intent: talk_to_staff
  - action: utter_staff

- rule: start a rental
  steps:
  - intent: rent_bike
  - action: rental_form
  - active_loop: rental_form

- rule: finish a rental
  condition:
  - active_loop: rental_form
  steps:
  - action: rental_form
  - active_loop: null
  - slot_was_set:
    - requested_slot: null
  - action: utter_booked

- rule: answer ask_prices
  steps:
  - intent: ask_prices
  - action: utter_prices

- rule: answer find_station
  steps:
  - intent: find_station
  - action: utter_stations

- rule: answer report_damage
  steps:
  - intent: report_damage
  - action: utter_damage

- rule: answer unlock_problem
  steps:
  - intent: unlock_problem
  - action: utter_unlock

- rule: answer report_theft
  steps:
  - intent: report_theft
  - action: utter_theft

- rule: answer billing_problem
  steps:
  - intent: billing_problem
  - action: utter_billing

- rule: answer faq
  steps:
  - intent: faq
  - action: utter_faq

- rule: make small talk
  steps:
  - intent: small_talk
  - action: utter_small_talk

- rule: answer nlu_fallback
  steps:
  - intent: nlu_fallback
  - action: utter_rephrase
