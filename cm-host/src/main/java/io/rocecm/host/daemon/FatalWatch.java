package io.rocecm.host.daemon;

import io.rocecm.api.QueuePairPort;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Has a failed queue pair's registers kept. An ERNIC reports on the loop, and before it resets them. */
record FatalWatch(QueuePairPort.Events events, Supplier<@Nullable ServedConnection> connection)
        implements QueuePairPort.Events {
    @Override
    public void firstData() {
        events.firstData();
    }

    @Override
    public void failed(String why) {
        events.failed(why);
        keepRegisters(why);
    }

    @Override
    public void accessViolation(String why) {
        events.accessViolation(why);
        keepRegisters(why);
    }

    private void keepRegisters(String why) {
        ServedConnection served = connection.get();
        if (served != null) {
            served.keepRegisters(why);
        }
    }
}
