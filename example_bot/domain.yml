version: "3.1"

intents:
- greet
- goodbye
- thank
- affirm
- deny
- ask_if_bot
- talk_to_staff
- rent_bike
- inform
- cancel_booking
- ask_prices
- find_station
- report_damage
- unlock_problem
- report_theft
- billing_problem
- faq
- small_talk

entities:
- bike_type:
    influence_conversation: false
- station:
    influence_conversation: false
    roles:
    - pickup
    - return

slots:
  bike_type:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: bike_type
  pickup_station:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: station
      role: pickup
    - type: from_entity  # a bare name answers the question that was just asked
      entity: station
      conditions:
      - active_loop: rental_form
        requested_slot: pickup_station
  return_station:
    type: text
    influence_conversation: false
    mappings:
    - type: from_entity
      entity: station
      role: return
    - type: from_entity  # a bare name answers the question that was just asked
      entity: station
      conditions:
      - active_loop: rental_form
        requested_slot: return_station
  corpus_reply:  # RetrievalSelector fills it
    type: text
    influence_conversation: false
    mappings:
    - type: custom

forms:
  rental_form:
    required_slots:
    - bike_type
    - pickup_station
    - return_station

responses:
  utter_greet:
  - text: Hello! I can help you rent a bike, find a station or sort out a problem.
  utter_goodbye:
  - text: Goodbye, and ride safely.
  utter_welcome:
  - text: You're welcome.
  utter_i_am_a_bot:
  - text: I'm a bot. Ask for staff if you would rather talk to a person.
  utter_staff:
  - text: Tap Help in the app to reach our staff, every day from 7:00 to 22:00.
  utter_ask_bike_type:
  - text: Would you like a city bike, an e-bike, a cargo bike or a tandem?
  utter_ask_pickup_station:
  - text: Where will you pick it up?
  utter_ask_return_station:
  - text: Where will you return it?
  utter_booked:
  - text: Your {bike_type} is held at {pickup_station} for 15 minutes. Return it at {return_station}.
  utter_confirm_cancel:
  - text: Shall I cancel your booking?
  utter_cancelled:
  - text: Your booking is cancelled, free of charge.
  utter_kept:
  - text: Fine, your booking stands.
  utter_prices:
  - text: A bike costs 2 euros an hour, 9 a day or 25 a month.
  utter_stations:
  - text: The map in the app shows every station, with its free bikes and docks.
  utter_damage:
  - text: Sorry about that. Dock the bike and press the red repair button; this ride is free.
  utter_unlock:
  - text: Push the bike into the dock, wait for the green light, and scan it again.
  utter_theft:
  - text: Tap Stolen in the app, which stops the meter, and then tell the police.
  utter_billing:
  - text: Open the trip in the app and tap Dispute. We refund mistakes within three days.
  utter_small_talk:
  - text: "{corpus_reply}"
  - text: I have nothing to say to that. Ask me about bikes!
    condition:
    - type: slot
      name: corpus_reply
      value: null
  utter_rephrase:
  - text: Sorry, I didn't get that. Could you put it another way?

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true
