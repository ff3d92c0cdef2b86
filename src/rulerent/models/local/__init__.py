"""A chat model that runs in this process. torch and transformers load only when it starts."""
