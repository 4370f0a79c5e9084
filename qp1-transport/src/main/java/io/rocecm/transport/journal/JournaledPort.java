package io.rocecm.transport.journal;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import java.util.Objects;
import java.util.Optional;

/** A device whose every reservation is a {@link JournaledQueuePair}. */
public record JournaledPort(QueuePairPort device, Journal journal) implements QueuePairPort {
    @Override
    public void attach(Scheduler scheduler) {
        device.attach(scheduler);
    }

    @Override
    public Limits limits() {
        return device.limits();
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        return Objects.requireNonNull(device.reserve(options, events), "reserve returned null")
                .map(held -> new JournaledQueuePair(journal, held));
    }

    @Override
    public void detach() {
        device.detach();
    }

    @Override
    public void close() {
        device.close();
    }
}
