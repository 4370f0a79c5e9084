package io.rocecm.testkit.explore;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.Endpoint;
import io.rocecm.api.PrivateData;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AllowList;
import io.rocecm.api.internal.QueuePairHandle;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.frame.Udp;
import io.rocecm.fsm.CmId;
import io.rocecm.fsm.Event;
import io.rocecm.fsm.Received;
import io.rocecm.fsm.Service;
import io.rocecm.fsm.Settings;
import io.rocecm.fsm.State;
import io.rocecm.fsm.StateMachine;
import io.rocecm.fsm.Surroundings;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * One real state machine with a scripted application, device and clock. It throws {@link AssertionError} if the state
 * machine breaks a promise to any of them. The clock moves only when this side's timer fires.
 */
final class ScriptedMachine implements Surroundings {
    /** The two sides. */
    enum Role {
        CLIENT("192.0.2.1"),
        SERVER("192.0.2.2");

        private final String host;

        Role(String host) {
            this.host = host;
        }

        Role other() {
            return this == CLIENT ? SERVER : CLIENT;
        }
    }

    private static final Map<Role, ServiceAddress> ADDRESSES = Map.of(
            Role.CLIENT, ServiceAddress.parse(Role.CLIENT.host + ":7471"),
            Role.SERVER, ServiceAddress.parse(Role.SERVER.host + ":7471"));
    private static final Settings SETTINGS = new Settings(
            Duration.ofSeconds(8),
            Duration.ofSeconds(4),
            Duration.ofSeconds(70),
            Duration.ofSeconds(60),
            64,
            64,
            16,
            64,
            Duration.ZERO,
            AllowList.EVERYONE,
            Integer.MAX_VALUE,
            0);
    private static final Ending BY_APPLICATION = Ending.of(EndReason.DISCONNECTED, "the application ended it");
    private static final Ending BY_DEVICE = Ending.of(EndReason.QUEUE_PAIR_FAILED, "the device failed");
    private static final int FIRST_QPN = 2;

    /** What the last input made it send. */
    final List<Mad> sent = new ArrayList<>();

    /** Restarts included. */
    final List<QueuePair> prepared = new ArrayList<>();

    final List<Attempt> attempts = new ArrayList<>();

    private final Role role;
    private final ConnectionOptions options;
    private final SplittableRandom random;
    private final BitSet reserved = new BitSet();
    private StateMachine machine;
    private long now;

    ScriptedMachine(Role role, int cmRetries) {
        this.role = role;
        // The sides differ in every value that is negotiated, so that a mix-up shows.
        boolean client = role == Role.CLIENT;
        options = ConnectionOptions.builder()
                .cmRetries(cmRetries)
                .maxReadsOut(client ? 8 : 3)
                .maxReadsIn(client ? 2 : 5)
                .build();
        random = new SplittableRandom(client ? 1 : 2);
        machine = boot();
        if (client) {
            Attempt attempt = new Attempt();
            attempts.add(attempt);
            attempt.own(machine.newClient(address(role).host(), address(Role.SERVER), options, now));
            machine.connect(attempt.id(), now);
        }
    }

    /** A client that restarts does not connect again, since that would be a second connection. */
    private StateMachine boot() {
        StateMachine fresh = new StateMachine(SETTINGS, this, random, this::on);
        fresh.listen(new Service(address(role), Endpoint.DEFAULT_BACKLOG, this));
        return fresh;
    }

    void apply(Input input) {
        sent.clear();
        switch (input.kind()) {
            case RECEIVE ->
                machine.receive(
                        new Received(
                                address(role.other()).host(),
                                address(role).host(),
                                Objects.requireNonNull(input.message()).mad),
                        now);
            case TIMER -> {
                now = machine.nextDeadline().orElseThrow();
                machine.expire(now);
            }
            case RESTART -> {
                attempts.clear();
                reserved.clear();
                machine = boot();
            }
            default -> attempts.get(input.attempt()).apply(input.kind());
        }
        if (machine.nextDeadline().isEmpty()) {
            requireNothingStuck();
        }
    }

    /** With no timer running, only established connections may hold anything. */
    private void requireNothingStuck() {
        List<Attempt> live = attempts.stream().filter(Attempt::isLive).toList();
        require(live.stream().allMatch(one -> one.id().state() == State.ESTABLISHED), "an attempt has no timer");
        require(machine.commIdsInUse() == live.size(), "a comm id has leaked");
        require(reserved.cardinality() == live.size(), "a queue pair has leaked");
    }

    /** All that can happen next, apart from a frame's arrival. */
    List<Input> possible() {
        List<Input> inputs = new ArrayList<>();
        for (int i = 0; i < attempts.size(); i++) {
            for (Input.Kind kind : Input.Kind.values()) {
                if (attempts.get(i).allows(kind)) {
                    inputs.add(new Input(kind, i, null));
                }
            }
        }
        if (machine.nextDeadline().isPresent()) {
            inputs.add(Input.TIMER);
        }
        if (machine.commIdsInUse() > 0) {
            inputs.add(Input.RESTART);
        }
        return inputs;
    }

    private void on(Event event) {
        if (event instanceof Event.Send send) {
            sent.add(send.mad().toFrame(Udp.FIRST_SOURCE_PORT, 0).mad().orElseThrow());
        } else if (event instanceof Event.Requested requested) {
            Attempt attempt = new Attempt();
            attempt.own(requested.id());
            attempt.undecided = true;
            attempts.add(attempt);
        } else if (event instanceof Event.Prepare prepare) {
            Objects.requireNonNull(ownerOf(prepare.id()).handle)
                    .prepare(prepare.id().queuePair());
        } else if (event instanceof Event.Established established) {
            ownerOf(established.id()).established(established.id().queuePair());
        } else if (event instanceof Event.Stop stop) {
            ((Handle) stop.queuePair()).stop();
        } else if (event instanceof Event.Ended ended) {
            ownerOf(ended.id()).ended(ended.ending());
        } else if (event instanceof Event.Release release) {
            ((Handle) release.queuePair()).release();
        } else {
            throw new AssertionError("a good request was refused: " + event);
        }
    }

    private static Attempt ownerOf(CmId id) {
        return (Attempt) Objects.requireNonNull(id.owner);
    }

    @Override
    public long caGuid(InetAddress local) {
        return role == Role.CLIENT ? 1 : 2;
    }

    @Override
    public Mtu mtu(InetAddress local) {
        return Mtu.MTU_1024;
    }

    @Override
    public int vlanPriority(InetAddress local, int trafficClass) {
        return 0;
    }

    @Override
    public QueuePairHandle reserveQueuePair(CmId id) {
        Handle handle = new Handle();
        ownerOf(id).handle = handle;
        return handle;
    }

    private static ServiceAddress address(Role role) {
        return Objects.requireNonNull(ADDRESSES.get(role));
    }

    private static void require(boolean promise, String otherwise) {
        if (!promise) {
            throw new AssertionError(otherwise);
        }
    }

    /** The application's part in one connection. */
    final class Attempt {
        @Nullable
        QueuePair established;

        @Nullable
        Ending ending;

        private @Nullable CmId id;
        private @Nullable Handle handle;
        private boolean undecided;
        private boolean leaving;

        CmId id() {
            return Objects.requireNonNull(id);
        }

        boolean isLive() {
            return ending == null;
        }

        /** What the queue pair is programmed with, once it is. */
        Optional<QueuePair> programmed() {
            return Optional.ofNullable(handle == null ? null : handle.values);
        }

        private boolean allows(Input.Kind kind) {
            return switch (kind) {
                case ACCEPT, REJECT -> undecided && isLive();
                case END -> !leaving && isLive();
                // The device finishes its work even if the attempt has ended meanwhile.
                case QUEUE_PAIR_READY -> handle != null && handle.preparing;
                case QUEUE_PAIR_FAILS -> handle != null && handle.values != null && !handle.stopped;
                case FIRST_DATA -> role == Role.SERVER && established == null && handle != null && handle.isRunning();
                default -> false;
            };
        }

        private void apply(Input.Kind kind) {
            undecided = false;
            switch (kind) {
                case ACCEPT -> machine.accept(id(), options, now);
                case REJECT -> machine.reject(id(), PrivateData.EMPTY, now);
                case END -> {
                    leaving = true;
                    machine.end(id(), BY_APPLICATION, now);
                }
                case QUEUE_PAIR_READY -> {
                    Handle ready = Objects.requireNonNull(handle);
                    ready.preparing = false;
                    prepared.add(programmed().orElseThrow());
                    machine.queuePairReady(id(), now);
                }
                case QUEUE_PAIR_FAILS -> {
                    Objects.requireNonNull(handle).preparing = false;
                    machine.queuePairFailed(id(), BY_DEVICE, now);
                    require(handle.stopped, "a queue pair that failed was not stopped");
                }
                default -> {
                    machine.firstData(id(), now);
                    require(established != null, "data did not establish the connection");
                }
            }
        }

        void own(CmId record) {
            id = record;
            record.owner = this;
        }

        State state() {
            return machine.stateOf(id());
        }

        void established(QueuePair queuePair) {
            require(established == null && isLive(), "established came twice, or after the end");
            require(
                    handle != null && handle.isRunning() && queuePair.equals(handle.values),
                    "established came without a running queue pair that has its values");
            established = queuePair;
        }

        void ended(Ending how) {
            require(isLive(), "the end came twice");
            require(handle == null || handle.stopped, "the end came before the queue pair was stopped");
            ending = how;
        }
    }

    /** The lowest free number, so that a QPN is reused as soon as it can be. */
    private final class Handle implements QueuePairHandle {
        private final int qpn = reserved.nextClearBit(FIRST_QPN);
        private @Nullable QueuePair values;
        private boolean preparing;
        private boolean stopped;
        private boolean released;

        Handle() {
            reserved.set(qpn);
        }

        boolean isRunning() {
            return values != null && !preparing && !stopped;
        }

        @Override
        public int qpn() {
            return qpn;
        }

        void prepare(QueuePair queuePair) {
            require(values == null && !stopped, "a queue pair was prepared twice, or after it was stopped");
            values = queuePair;
            preparing = true;
        }

        void stop() {
            require(!released, "a queue pair was used after its release");
            stopped = true;
        }

        void release() {
            require(!released, "a queue pair was released twice");
            require(values == null || stopped, "a queue pair was released while it ran");
            released = true;
            stopped = true;
            reserved.clear(qpn);
        }
    }
}
