description: The speed workload with a hundred people.
extends: benchmark-10

people:
  walker: {count: 100}
