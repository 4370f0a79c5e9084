package io.rocecm.ernic.qp;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.PathAttributes;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.QueuePairPort.Survivor;
import io.rocecm.api.Route;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.ernic.data.Poller;
import io.rocecm.ernic.data.Regions;
import io.rocecm.ernic.data.Transfers;
import io.rocecm.ernic.device.Choices;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Rings;
import io.rocecm.ernic.device.Teardown;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import java.net.Inet6Address;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's queue pair, from its reservation to its teardown. Confined to the endpoint's thread. */
public final class DataQueuePair implements QueuePairPort.Reservation {
    private final Device device;
    private final @Nullable Regions regions;
    private final Registers registers;
    private final Choices chosen;
    private final QueuePairPort.Events events;
    private final Watchdog watchdog;
    private final Poller poller;
    private final Scheduler scheduler;
    private final Runnable onFree;
    private final Teardown teardown;

    /** Not null from the first register write to the end of the teardown. */
    private @Nullable QueuePair programmed;

    private @Nullable Rings rings;
    private boolean enabled;
    private volatile @Nullable Transfers transfers;
    private @Nullable String fault;

    DataQueuePair(
            Driver driver,
            int qpn,
            Choices chosen,
            QueuePairPort.Events events,
            Watchdog watchdog,
            Poller poller,
            Scheduler scheduler,
            Runnable onFree) {
        device = driver.device();
        regions = driver.regions();
        this.registers = device.registers().at(qpn);
        this.chosen = chosen;
        this.events = events;
        this.watchdog = watchdog;
        this.poller = poller;
        this.scheduler = scheduler;
        this.onFree = onFree;
        teardown = new Teardown(registers, device.settings());
    }

    @Override
    public int qpn() {
        return registers.index();
    }

    /** From any thread. Null if the rings are not ours to work. */
    @Nullable
    public Transfers transfers() {
        return transfers;
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair agreed, Route route) {
        return prepare(agreed, route, PathAttributes.defaults());
    }

    @Override
    public CompletionStage<Void> prepare(QueuePair agreed, Route route, PathAttributes path) {
        return prepare(agreed, route, path, () -> step(chosen.beforeEnable(), "enable", agreed));
    }

    /** With a step that needs no thread. It must complete on the endpoint's, and in a limited time. */
    public CompletionStage<Void> prepare(
            QueuePair agreed, Route route, PathAttributes path, Supplier<CompletionStage<Void>> beforeEnable) {
        try {
            program(agreed, route, path);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
        return beforeEnable.get().thenRun(() -> enable(agreed, route));
    }

    @Override
    public byte[] save() {
        RingUse withoutPath = regions == null ? RingUse.NO_DMA : RingUse.LENT;
        return (transfers == null ? withoutPath : RingUse.DATA_PATH).save();
    }

    /** In place of {@link #prepare}, for a queue pair that is running already. It writes no register. */
    void inherit(Survivor survivor) {
        QueuePair agreed = survivor.queuePair();
        programmed = agreed;
        enabled = true;
        device.addresses().hold();
        DmaAllocator allocator = device.allocator();
        if (allocator != null && regions != null) {
            rings = Rings.inherit(allocator, registers);
            if (RingUse.of(survivor).equals(Optional.of(RingUse.DATA_PATH))) {
                int domain = registers.get(Field.DOMAIN);
                transfers =
                        new Transfers(registers, regions, rings, agreed.maxReadsOut(), domain, poller, this::diagnose);
                transfers.inherit();
            }
        }
        watch(agreed);
    }

    @Override
    public CompletionStage<Void> stop() {
        watchdog.checkFatal(qpn());
        watchdog.forget(qpn());
        if (transfers != null) {
            transfers.stop();
        }
        if (programmed == null) {
            return CompletableFuture.completedFuture(null);
        }
        return step(chosen.beforeTeardown(), "teardown", programmed)
                .exceptionally(failure -> {
                    device.settings().warnings().accept(Stages.describe(failure));
                    return null;
                })
                .thenCompose(stepped -> tearDown())
                .handle((done, failure) -> failure)
                .thenCompose(this::releaseOnceRescued);
    }

    @Override
    public void free() {
        onFree.run();
    }

    /** Its registers and the global ones, as {@code regs} reads them. */
    public List<String> dump() {
        return registers.dump();
    }

    /** Disables the queue pair now, without draining it. {@link #stop} may follow, and finds nothing to do. */
    public void halt() {
        if (enabled && !registers.isDead()) {
            // A fatal one needs another sequence, which this look chooses.
            teardown.isDrained();
        }
        abort();
    }

    /** For a port that closes early: disables the queue pair without waiting for anything. */
    void abort() {
        watchdog.forget(qpn());
        if (enabled) {
            teardown.cutShort();
        }
        release();
    }

    /** Lets go of the queue pair as it is, even in the middle of its set-up or its teardown. */
    void detach() {
        watchdog.forget(qpn());
        teardown.abandon();
        if (transfers != null) {
            transfers.detach();
        }
        release();
    }

    private void program(QueuePair agreed, Route route, PathAttributes path) {
        registers.checkAlive();
        if (registers.isSet(Field.ENABLE)) {
            throw new IllegalStateException("another program has enabled queue pair " + qpn());
        }
        device.addresses().require(route);
        DmaAllocator allocator = device.allocator();
        rings = allocator == null ? null : new Rings(allocator, qpn(), chosen.rings());
        programmed = agreed;
        device.addresses().hold();
        if (rings == null) {
            chosen.rings().programChosen(registers);
        } else {
            if (Teardown.isNeeded(registers)) {
                new Teardown(registers, device.settings()).reset();
            }
            rings.program(registers);
        }
        Peer.program(registers, device.settings(), agreed, route, path, chosen.rnrTimer());
        int domain = requireNonNullElse(chosen.protectionDomain(), 1);
        if (rings != null || chosen.protectionDomain() != null) {
            registers.with(Field.DOMAIN, domain).write();
        }
        if (rings != null && regions != null && !chosen.keepsRings()) {
            transfers = new Transfers(registers, regions, rings, agreed.maxReadsOut(), domain, poller, this::diagnose);
            transfers.startEmpty();
        }
    }

    /** An operation has failed, so the connection should end with the cause before the application hears of it. */
    private String diagnose() {
        watchdog.check(qpn());
        return requireNonNullElse(fault, "queue pair " + qpn() + " completed it with an error");
    }

    private void failed(String why) {
        fault = why;
        events.failed(why);
    }

    private void enable(QueuePair agreed, Route route) {
        if (programmed == null) {
            throw new IllegalStateException("the device was closed");
        }
        Registers.Word configuration = rings == null
                ? registers.change(Field.UNDER_RECOVERY, 0)
                : registers
                        .with(Field.SLOT_UNITS, rings.slotBytes / Field.UNIT_BYTES)
                        .and(Field.RQ_INTERRUPT, true)
                        .and(Field.CQ_INTERRUPT, true)
                        .and(Field.HANDSHAKE_OFF, true)
                        .and(Field.WRITE_CQES, true);
        if (chosen.rings().slotBytes() != null) {
            configuration.and(Field.SLOT_UNITS, chosen.rings().slotBytes() / Field.UNIT_BYTES);
        }
        if (chosen.hardwareHandshake() != null) {
            configuration.and(Field.HANDSHAKE_OFF, !chosen.hardwareHandshake());
        }
        enabled = true;
        configuration
                .and(Field.MTU, Integer.numberOfTrailingZeros(agreed.mtu() / Field.UNIT_BYTES))
                .and(Field.IPV6, route.peer() instanceof Inet6Address)
                .and(Field.ENABLE, true)
                .write();
        // Reading also makes a bus deliver the posted writes before the peer is told to start.
        registers.checkAlive();
        if (!registers.isSet(Field.ENABLE)) {
            enabled = false;
            throw new IllegalStateException("queue pair " + qpn() + " does not keep what is written to it: the device"
                    + " was built with fewer queue pairs, or is not a " + registers.generation());
        }
        watchdog.warnOfOmissions(registers);
        watch(agreed);
    }

    private void watch(QueuePair agreed) {
        watchdog.watch(registers, Peer.lastPsn(agreed), events::firstData, this::failed);
    }

    private CompletableFuture<Void> tearDown() {
        return enabled ? teardown.run(scheduler) : CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<Void> releaseOnceRescued(@Nullable Throwable failure) {
        enabled = false;
        Transfers path = transfers;
        CompletableFuture<Void> rescued = path == null ? CompletableFuture.completedFuture(null) : path.rescue();
        return rescued.thenCompose(done -> {
            release();
            return failure == null ? CompletableFuture.completedFuture(null) : CompletableFuture.failedFuture(failure);
        });
    }

    private void release() {
        if (programmed != null) {
            device.addresses().release();
        }
        enabled = false;
        programmed = null;
        Transfers path = transfers;
        if (path != null) {
            path.close();
            poller.forget(path);
        }
        if (rings != null) {
            rings.free();
            rings = null;
        }
    }

    private CompletableFuture<Void> step(ErnicOptions.@Nullable Step step, String before, QueuePair agreed) {
        if (step == null) {
            return CompletableFuture.completedFuture(null);
        }
        return TimedStep.start(
                "the step before the " + before + " of queue pair " + qpn(),
                () -> {
                    step.run(agreed);
                    return null;
                },
                chosen.stepTimeout(),
                requireNonNullElse(device.settings().stepExecutor(), scheduler.workers()),
                scheduler);
    }
}
