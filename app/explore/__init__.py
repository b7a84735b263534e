"""The five graph tools, with which an agent investigates its memory."""
