"""When a map stops: cooling schedules, UDL monitoring, the other rules, and the record of a training."""
