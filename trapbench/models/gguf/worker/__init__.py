"""The process that holds a model. Nothing else imports llama_cpp."""
