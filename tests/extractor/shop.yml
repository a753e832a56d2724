version: "3.1"
nlu:
- intent: travel
  examples: |
    - fly from [Oslo]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to"}
    - I want to go to [Madrid]{"entity": "city", "role": "to"} from [Berlin]{"entity": "city", "role": "from"}
    - a train from [Vienna]{"entity": "city", "role": "from"} to [New York]{"entity": "city", "role": "to"} please
    - get me to [Rome]{"entity": "city", "role": "to"} tomorrow
    - I am leaving from [Oslo]{"entity": "city", "role": "from"}
    - book a trip to [Madrid]{"entity": "city", "role": "to"}
    - tickets from [Berlin]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to"}
- intent: weather
  examples: |
    - what is the weather in [Oslo](city)?
    - is it raining in [Madrid](city)
    - forecast for [New York](city) please
    - how warm is it in [Rome](city) 🌞
    - what is the weather like today?
- intent: order
  examples: |
    - I'd like [rice](item),[oil](item)
    - buy [milk](item) [eggs](item) [bread](item)
    - buy [olive oil](item), [rice](item) and [beans](item)
    - I'd like [tea](item) [sugar](item)
    - add [flour](item) to my basket
    - buy [brown sugar](item) and [eggs](item)
- intent: cheese
  examples: |
    - some [brie](cheese)
    - do you have any [brie](cheese) today?
    - a slice of [brie](cheese), please
    - some more, please
- intent: pizza
  examples: |
    - a [small]{"entity": "size", "group": "1"} pizza and a [large]{"entity": "size", "group": "2"} one
    - one [large]{"entity": "size", "group": "1"} pizza and another [medium]{"entity": "size", "group": "2"} one
    - just a [medium]{"entity": "size", "group": "1"} pizza
- intent: meet
  examples: |
    - meet at [Hall 2, East Wing](place)
    - let's meet at [Room 12, North Tower](place) later
    - can we meet at [the lobby](place)?
    - meet me at [Gate 4, West Side](place)
- intent: track
  examples: |
    - order [K-17](order_id)
    - where is order [B-203](order_id)?
    - please help with order [M-88](order_id)
    - status of ticket [T-1042](ticket)
    - ticket [T-7731](ticket)
- intent: date
  examples: |
    - it is due in [Mar](month:March)
    - the bill is due in [Jan](month:January)
    - payment due in [April](month)
- intent: directions
  examples: |
    - turn left onto [Mar](road:Marina)
    - drive along [Elm](road)
    - turn right onto [Broadway](road)
- intent: chat
  examples: |
    - hello
    - please help
    - thanks a lot 👍
    - I may come later
    - please help me
- lookup: cheese
  examples: |
    - brie
    - taleggio
    - bleu d'Auvergne
    - Västerbotten
    - comté
- regex: ticket
  examples: |
    - T-\d{4}
- synonym: New York
  examples: |
    - NYC
    - the big apple
