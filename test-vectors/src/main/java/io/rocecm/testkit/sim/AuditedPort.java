package io.rocecm.testkit.sim;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.QueuePair;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.codec.Mtu;
import io.rocecm.codec.internal.Psn;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.MemoryNetwork;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stands on both sides of the driver: it sees the endpoint's calls go in, and the register accesses come out. */
final class AuditedPort implements QueuePairPort {

    final SimulatedHost host;

    /** Zero once the endpoint is closing, which cuts TIMEWAIT short. */
    Duration maxTimewait;

    private final World world;
    private final ErnicModel model;
    private final RegisterMap map;
    private final Registers registers;
    private final Map<Integer, Lease> held = new TreeMap<>();
    private final BitSet touched = new BitSet();
    private final BitSet enabledAtStart = new BitSet();
    private boolean detached;
    private QueuePairPort driver = QueuePairPort.none();
    private boolean closed;

    AuditedPort(World world, SimulatedHost host, ErnicModel model, Duration maxTimewait) {
        this.world = world;
        this.host = host;
        this.model = model;
        this.maxTimewait = maxTimewait;
        map = new RegisterMap(host.generation);
        registers = new Registers(model.registers(), map, null);
        for (int qpn = SimulatedHost.FIRST_QPN; qpn <= host.lastQpn; qpn++) {
            enabledAtStart.set(qpn, registers.at(qpn).isSet(Field.ENABLE));
        }
    }

    boolean wasEnabled(int qpn) {
        return enabledAtStart.get(qpn);
    }

    /** The registers, for the driver. */
    RegisterWindow window() {
        return new Window();
    }

    QueuePairPort around(QueuePairPort real) {
        driver = real;
        return this;
    }

    Collection<Lease> held() {
        return held.values();
    }

    /** Where the rings of the held queue pairs are. */
    Set<Long> ringAddresses() {
        return held.keySet().stream()
                .map(qpn -> registers.at(qpn).readAddress(Register.SQBA))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    void touched(int qpn) {
        touched.set(qpn);
    }

    void freed(Lease lease) {
        held.remove(lease.qpn(), lease);
    }

    /** Runs after every step. Only the queue pairs that the step has touched can have changed. */
    void audit() {
        if (detached || touched.isEmpty() || registers.isDead()) {
            return;
        }
        world.require(model.mistakes().isEmpty(), () -> "the driver of " + host + " erred: " + model.mistakes());
        world.require(!registers.isSet(Field.SOFTWARE_OVERRIDE), () -> host + " has left software override on");
        for (int qpn = touched.nextSetBit(SimulatedHost.FIRST_QPN); qpn >= 0; qpn = touched.nextSetBit(qpn + 1)) {
            audit(registers.at(qpn), closed ? null : held.get(qpn));
        }
        touched.clear();
    }

    private void audit(Registers queuePair, @Nullable Lease lease) {
        Lease.Phase phase = lease == null ? Lease.Phase.FREED : lease.phase();
        if (lease != null && phase == Lease.Phase.RUNNING) {
            compare(queuePair, lease);
            return;
        }
        world.require(lease == null || !lease.isEstablished(), () -> lease + " is established, but " + phase);
        if (phase == Lease.Phase.RESERVED || phase == Lease.Phase.STOPPED || phase == Lease.Phase.FREED) {
            world.require(
                    !queuePair.isSet(Field.ENABLE),
                    () -> "QP " + queuePair.index() + " of " + host + " is enabled, but " + phase);
        }
    }

    private void compare(Registers queuePair, Lease lease) {
        QueuePair agreed = lease.agreed();
        expect(queuePair, lease, Field.ENABLE, 1);
        expect(queuePair, lease, Field.PEER_QPN, agreed.remoteQpn());
        expect(queuePair, lease, Field.SEND_PSN, agreed.sendPsn());
        expect(queuePair, lease, Field.MTU, Mtu.ofBytes(agreed.mtu()).code() - 1);
        expect(queuePair, lease, Field.ACK_TIMEOUT, agreed.ackTimeoutExponent());
        expect(queuePair, lease, Field.RETRIES, agreed.retryCount());
        expect(queuePair, lease, Field.RNR_RETRIES, agreed.rnrRetryCount());
        // Applications send one packet at most, which moves this register on by one.
        if (queuePair.get(Field.LAST_PSN) != agreed.receivePsn()) {
            expect(queuePair, lease, Field.LAST_PSN, Psn.plus(agreed.receivePsn(), -1));
        }
        InetAddress peer = lease.route().peer();
        world.require(
                queuePair.peerAddress().equals(peer) && queuePair.peerMac().equals(MemoryNetwork.macOf(peer)),
                () -> "the registers of " + lease + " do not hold the addresses of " + peer);
    }

    private void expect(Registers queuePair, Lease lease, Field field, int wanted) {
        int seen = queuePair.get(field);
        world.require(
                seen == wanted, () -> "the registers of " + lease + " hold " + field + " " + seen + ", not " + wanted);
    }

    @Override
    public void attach(Scheduler scheduler) {
        driver.attach(scheduler);
    }

    @Override
    public Limits limits() {
        return driver.limits();
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        Optional<Reservation> granted = driver.reserve(options, events);
        if (granted.isEmpty()) {
            world.count("fault.no-free-queue-pair", 1);
        }
        return granted.map(this::lease);
    }

    private Lease lease(Reservation real) {
        Lease lease = new Lease(world, this, real);
        world.require(held.put(lease.qpn(), lease) == null, () -> lease + " has two owners");
        touched(lease.qpn());
        return lease;
    }

    @Override
    public String identity() {
        return driver.identity();
    }

    @Override
    public List<Reservation> adopt(List<Survivor> survivors) {
        List<Reservation> leases = new ArrayList<>();
        for (Reservation real : driver.adopt(survivors)) {
            world.require(
                    !touched.get(real.qpn()), () -> host + " has written to QP " + real.qpn() + " while adopting it");
            Lease lease = lease(real);
            survivors.stream()
                    .filter(one -> one.queuePair().localQpn() == real.qpn())
                    .forEach(lease::inherit);
            leases.add(lease);
        }
        return leases;
    }

    @Override
    public void detach() {
        detached = true;
        driver.detach();
    }

    @Override
    public void close() {
        driver.close();
        touched.set(SimulatedHost.FIRST_QPN, host.lastQpn + 1);
    }

    private final class Window implements RegisterWindow {
        private final RegisterWindow real = model.registers();

        @Override
        public int size() {
            return real.size();
        }

        @Override
        public int read(int offset) {
            requireOpen();
            return real.read(offset);
        }

        @Override
        public void write(int offset, int value) {
            requireOpen();
            real.write(offset, value);
            RegisterMap.Location location = map.locate(offset);
            touched(
                    location != null && location.register().block() == Register.Block.QUEUE_PAIR
                            ? location.index()
                            : 0);
        }

        @Override
        public void close() {
            closed = true;
        }

        /** By then the next driver may own the device. */
        private void requireOpen() {
            world.require(!closed, () -> "the driver of " + host + " used the registers after it was closed");
        }
    }
}
