"""The beep and the microphone, in a process of their own so that nothing in the presenter can stall them."""
