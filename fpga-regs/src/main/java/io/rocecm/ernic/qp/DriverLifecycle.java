package io.rocecm.ernic.qp;

import static java.util.Objects.requireNonNull;

import io.rocecm.api.QueuePairPort.Reservation;
import io.rocecm.api.QueuePairPort.Survivor;
import io.rocecm.api.Scheduler;
import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.data.Region;
import io.rocecm.ernic.data.Regions;
import io.rocecm.ernic.device.Choices;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.qp1.Qp1Rings;
import io.rocecm.ernic.qp1.Qp1Transport;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stages of a driver: waiting to adopt, running, and closed or detached. It refuses a call that comes in the wrong
 * one. Only {@link #driver} may be called from any thread.
 */
public final class DriverLifecycle {
    private final Opening opening;
    private final @Nullable InterruptLine interrupts;
    private final Runnable unmap;
    /** Null while the device waits to be adopted. */
    private volatile @Nullable Driver driver;

    private @Nullable Scheduler scheduler;
    private @Nullable QueuePairs queuePairs;
    private @Nullable Qp1Transport qp1;
    private boolean closed;

    /** Unless it is {@code adopting}, this takes the device afresh. */
    public DriverLifecycle(Opening opening, boolean adopting, @Nullable InterruptLine interrupts, Runnable unmap) {
        this.opening = opening;
        this.interrupts = interrupts;
        this.unmap = unmap;
        driver = adopting ? null : opening.afresh();
    }

    public Driver driver() {
        Driver running = driver;
        if (running == null) {
            throw new IllegalStateException(Device.NOT_ADOPTED);
        }
        return running;
    }

    /** Without a loop, the transport starts its own. */
    public Transport openQp1(Router router, @Nullable Loop loop) throws IOException {
        requireNonNull(router, "router");
        if (qp1 != null || closed) {
            throw new IllegalStateException(closed ? "the device is closed" : "QP1 is already in use");
        }
        if (opening.memory() == null) {
            throw new IOException("QP1 needs DMA memory for its rings");
        }
        Driver running = driver;
        if (running != null && running.qp1() == null) {
            throw new IOException(Opening.QP1_IS_TAKEN);
        }
        qp1 = new Qp1Transport(
                opening.settings(), router, loop == null ? Loop.start() : loop, loop == null, interrupts);
        plugQp1(running);
        return qp1;
    }

    private void plugQp1(@Nullable Driver running) {
        Qp1Rings rings = running == null ? null : running.qp1();
        if (qp1 != null && rings != null) {
            qp1.plugInto(rings);
        }
    }

    public void attach(Scheduler loop) {
        scheduler = loop;
    }

    private Scheduler scheduler() {
        if (closed || scheduler == null) {
            throw new IllegalStateException(closed ? "the device is closed" : "the device has no endpoint yet");
        }
        return scheduler;
    }

    /** The regions are handed over before any other thread can see that the driver runs. */
    public List<Reservation> adopt(List<Survivor> survivors, Choices chosen, Consumer<List<Region>> onRegions) {
        Scheduler loop = scheduler();
        if (driver != null) {
            return List.of();
        }
        Adoption adoption = new Adoption(opening, survivors, qp1 != null);
        Adoption.Outcome outcome = adoption.carryOut();
        QueuePairs inheriting = new QueuePairs(outcome.driver(), loop);
        queuePairs = inheriting;
        List<Reservation> adopted = adoption.live().stream()
                .map(survivor -> inheriting.inherit(survivor, chosen))
                .toList();
        onRegions.accept(outcome.regions());
        driver = outcome.driver();
        plugQp1(driver);
        return adopted;
    }

    public QueuePairs queuePairs() {
        Scheduler loop = scheduler();
        if (queuePairs == null) {
            queuePairs = new QueuePairs(driver(), loop);
        }
        return queuePairs;
    }

    public void close() {
        letGo(running -> {
            if (queuePairs != null) {
                queuePairs.abortAll();
            }
            running.shutDown();
        });
    }

    public void detach() {
        letGo(running -> {
            Optional<Regions> regions = Optional.ofNullable(running.regions());
            // First, since an application whose operation fails may well close its region.
            regions.ifPresent(Regions::detach);
            if (queuePairs != null) {
                queuePairs.detachAll();
            }
            regions.ifPresent(Regions::close);
        });
    }

    private void letGo(Consumer<Driver> how) {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (qp1 != null) {
                qp1.stop();
            }
            Optional.ofNullable(driver).ifPresent(how);
        } finally {
            unmap.run();
        }
    }
}
