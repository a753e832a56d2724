version: "3.1"

nlu:
- intent: greet
  examples: |
    - hello
    - hi
    - hey there
    - good morning
    - good evening
    - hi, anyone there?
    - hello again
    - hey

- intent: goodbye
  examples: |
    - bye
    - goodbye
    - see you later
    - bye for now
    - that's all, bye
    - talk to you soon
    - I have to go now
    - see you next time

- intent: thank
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - many thanks for your help
    - much appreciated
    - thank you, that was helpful
    - great, thanks

- intent: affirm
  examples: |
    - yes
    - yes please
    - yeah
    - sure
    - correct
    - that's right
    - ok, go ahead
    - yep, do it

- intent: deny
  examples: |
    - no
    - nope
    - no, don't
    - not now
    - I'd rather not
    - no way
    - no, never mind
    - definitely not

- intent: ask_if_bot
  examples: |
    - are you a bot?
    - am I talking to a machine?
    - are you a real person?
    - is this an automated chat?
    - are you human or a robot?
    - is this a chatbot?

- intent: talk_to_staff
  examples: |
    - I want to speak to someone on your team
    - put me through to customer service
    - can I talk to an agent?
    - get me a member of staff
    - connect me with support
    - please have somebody call me
    - transfer me to an operator

- intent: rent_bike
  examples: |
    - I'd like to rent a bike
    - can I book a bicycle?
    - reserve a bike for me
    - I need a bike for this afternoon
    - I want to hire a bike
    - book me a ride
    - I'd like to make a reservation
    - get me a bike, please
    - I'd like to rent an [e-bike](bike_type)
    - book a [cargo bike](bike_type) from [Old Town]{"entity": "station", "role": "pickup"} to [Harbour]{"entity": "station", "role": "return"}
    - reserve a [city bike](bike_type) from the [Central Station]{"entity": "station", "role": "pickup"}
    - can I hire a bike to ride to the [University]{"entity": "station", "role": "return"} from the [Market Square]{"entity": "station", "role": "pickup"}?
    - I need a [tandem](bike_type) to get to [Botanic Garden]{"entity": "station", "role": "return"}
    - rent me an [electric bike](bike_type), picking up at [Harbour]{"entity": "station", "role": "pickup"} and returning at [Old Town]{"entity": "station", "role": "return"}

- intent: inform
  examples: |
    - a [city bike](bike_type)
    - the [e-bike](bike_type), please
    - [cargo bike](bike_type)
    - make it a [tandem](bike_type)
    - [Market Square](station)
    - [Harbour](station)
    - at [Central Station](station)
    - [University](station), please
    - from [Botanic Garden]{"entity": "station", "role": "pickup"}
    - to [Central Station]{"entity": "station", "role": "return"}
    - from [University]{"entity": "station", "role": "pickup"} to [Old Town]{"entity": "station", "role": "return"}

- intent: cancel_booking
  examples: |
    - cancel my booking
    - I don't need the bike any more, cancel it
    - please call off my reservation
    - how do I cancel a booking?
    - drop my reservation for tomorrow
    - I booked by mistake and want to undo it
    - delete the booking that I made

- intent: ask_prices
  examples: |
    - how much does it cost?
    - what are your prices?
    - what do you charge per hour?
    - how much is a day pass?
    - is there a monthly rate?
    - show me the fares
    - is it expensive?
    - what would two hours cost me?

- intent: find_station
  examples: |
    - where is the nearest station?
    - is there a dock near me?
    - where can I return the bike?
    - show me a map of your stations
    - where do I pick up a bike?
    - find the closest docking point
    - which stations have free docks?

- intent: report_damage
  examples: |
    - my bike has a flat tyre
    - the brakes don't work
    - the chain came off
    - this bike is broken
    - the front light is dead
    - I want to report a damaged bike
    - the saddle is loose
    - the gears keep slipping

- intent: unlock_problem
  examples: |
    - the bike won't unlock
    - my unlock code doesn't work
    - I can't get the bike out of the dock
    - the lock is stuck
    - I scanned the QR code and nothing opened
    - how do I open the lock?
    - the app says unlocked but it is still locked

- intent: report_theft
  examples: |
    - my bike was stolen
    - someone took the bike while I was in a shop
    - I can't find the bike where I left it
    - the bike is gone
    - I need to report a theft
    - a thief rode off with my rental

- intent: billing_problem
  examples: |
    - I was charged twice
    - my bill is wrong
    - I want my money back
    - there is a payment on my card that I don't recognise
    - you overcharged me for my last trip
    - please refund yesterday's ride
    - why did you take so much from my account?

- intent: small_talk
  examples: |
    - how are you?
    - how is your day going?
    - tell me a joke
    - say something funny
    - tell me another one
    - lovely weather today
    - it's raining again
    - what's your name?
    - what is your favourite colour?
    - do you have any hobbies?
    - I'm bored
    - I'm so tired today

- lookup: station
  examples: |
    - Botanic Garden
    - Central Station
    - City Library
    - Harbour
    - Market Square
    - Old Town
    - Riverside Park
    - Stadium
    - University
    - West Gate

- synonym: e-bike
  examples: |
    - ebike
    - electric bike
    - pedelec

- synonym: Central Station
  examples: |
    - main station
    - railway station
