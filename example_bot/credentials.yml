# Opens /webhooks/rest/webhook under `rasa run`.
rest:
