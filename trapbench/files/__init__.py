"""Reading, checking and writing scenes, keys and plans; importing chats."""
