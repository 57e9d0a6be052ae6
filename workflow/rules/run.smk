# What holds for a run as a whole: its lock, how its jobs start, and its last words.


onstart:
    STEERING.start()


onsuccess:
    STEERING.end(failed=False)


onerror:
    STEERING.end(failed=True)
