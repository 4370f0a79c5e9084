package io.rocecm.ernic;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.DeviceOptions;
import io.rocecm.api.MacAddress;
import io.rocecm.api.QueuePairPort;
import io.rocecm.api.Scheduler;
import io.rocecm.api.internal.AddressText;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.Stages;
import io.rocecm.ernic.data.Regions;
import io.rocecm.ernic.device.Device;
import io.rocecm.ernic.device.DmaAllocator;
import io.rocecm.ernic.device.Profile;
import io.rocecm.ernic.device.Settings;
import io.rocecm.ernic.map.RegionTable;
import io.rocecm.ernic.map.RegisterMap;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.Slots;
import io.rocecm.ernic.qp.DriverLifecycle;
import io.rocecm.ernic.qp.Opening;
import io.rocecm.ernic.qp.QueuePairs;
import io.rocecm.ernic.window.MappedWindow;
import io.rocecm.transport.Loop;
import io.rocecm.transport.Router;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The driver for one ERNIC. Give it to an endpoint, which then owns it and calls it on its one thread.
 *
 * <p>With {@linkplain Builder#dma DMA memory} it brings the device up and gives each queue pair its rings. Without,
 * those belong to someone else, and it writes only what the two ends of a connection have agreed on.
 */
public final class Ernic implements QueuePairPort {
    private static final int FIRST_DATA_QPN = 2;

    private final String identity;
    private final Limits limits;
    private final DriverLifecycle lifecycle;
    private volatile List<MemoryRegion> adoptedRegions = List.of();

    private Ernic(Builder given, Opening opening, Limits limits, Runnable unmap) {
        this.limits = limits;
        identity = "ERNIC " + given.generation
                + (given.window instanceof MappedWindow mapped ? " at " + mapped.place() : "");
        lifecycle = new DriverLifecycle(opening, given.adopting, given.interrupts, unmap);
    }

    public static Builder builder(RegisterWindow window) {
        return new Builder(requireNonNull(window, "window"));
    }

    /**
     * The device's QP1 as a transport, on a thread of its own. Give both it and this driver to the same endpoint.
     *
     * @param router knows our addresses and the peers' MACs, since the device does no ARP or neighbour discovery
     * @throws IOException unless the driver has brought the device up, for which it needs DMA memory
     */
    public Transport qp1(Router router) throws IOException {
        return lifecycle.openQp1(router, null);
    }

    /** As {@link #qp1(Router)}, on a loop that the caller closes. */
    public Transport qp1(Router router, Loop loop) throws IOException {
        return lifecycle.openQp1(router, requireNonNull(loop, "loop"));
    }

    /**
     * Sets DMA memory aside for RDMA, from any thread. The peers of all connections in this protection domain can reach
     * it, given its key. The caller closes it.
     *
     * @throws RegionTableFullException if the device's table has no free entry
     * @throws IllegalStateException if there is no DMA memory or no room in it;
     *     or if the driver is {@linkplain Builder#adopting adopting}, and its endpoint has not opened yet
     */
    public MemoryRegion register(int bytes, MemoryRegion.Access access, int protectionDomain) {
        return new MemoryRegion(regions().register(bytes, access, ErnicOptions.domain(protectionDomain)));
    }

    /**
     * Registers memory of the caller's own, such as the FPGA's DDR or huge pages, by the address at which the device
     * reaches it. The driver never touches those bytes, and cannot check that they exist. Otherwise as {@link #register}.
     *
     * @param length up to 2^48-1 bytes; on V1 the region must be shorter than 4 GiB, and end within them
     * @throws IllegalArgumentException also if it overlaps the driver's DMA memory
     */
    public MemoryRegion registerAt(long busAddress, long length, MemoryRegion.Access access, int protectionDomain) {
        return new MemoryRegion(
                regions().registerAt(busAddress, length, access, ErnicOptions.domain(protectionDomain)));
    }

    private Regions regions() {
        Regions regions = lifecycle.driver().regions();
        if (regions == null) {
            throw new IllegalStateException("a memory region needs DMA memory");
        }
        return regions;
    }

    /**
     * The regions that the earlier process had left open, by rising address, with the keys and contents that they had.
     * They are the caller's now, to use or to close. None unless the driver is {@linkplain Builder#adopting adopting}.
     *
     * @throws IllegalStateException if it is, and its endpoint has not opened yet
     */
    public List<MemoryRegion> adoptedRegions() {
        lifecycle.driver();
        return adoptedRegions;
    }

    /**
     * How much DMA memory no ring or region has taken, from any thread. Empty without DMA memory.
     *
     * @throws IllegalStateException if the driver is {@linkplain Builder#adopting adopting}, and its endpoint has not opened yet
     */
    public OptionalLong freeDmaBytes() {
        DmaAllocator allocator = lifecycle.driver().device().allocator();
        return allocator == null ? OptionalLong.empty() : OptionalLong.of(allocator.freeBytes());
    }

    @Override
    public void attach(Scheduler loop) {
        lifecycle.attach(loop);
    }

    /** The generation and, if the window is {@linkplain RegisterWindow#map mapped}, its file and offset. */
    @Override
    public String identity() {
        return identity;
    }

    /** Takes over nothing unless the driver is {@linkplain Builder#adopting adopting}. */
    @Override
    public List<Reservation> adopt(List<Survivor> survivors) {
        return lifecycle.adopt(
                survivors,
                ErnicOptions.NONE.choices,
                regions ->
                        adoptedRegions = regions.stream().map(MemoryRegion::new).toList());
    }

    @Override
    public Limits limits() {
        return limits;
    }

    @Override
    public Optional<Reservation> reserve(ConnectionOptions options, Events events) {
        QueuePairs queuePairs = lifecycle.queuePairs();
        DeviceOptions given = options.deviceOptions().orElse(ErnicOptions.NONE);
        if (!(given instanceof ErnicOptions chosen)) {
            throw new IllegalArgumentException(
                    "an ERNIC takes ErnicOptions, not " + given.getClass().getName());
        }
        return queuePairs.reserve(chosen.choices, events);
    }

    /** Disables whatever the driver has enabled, and closes the window and the DMA memory. */
    @Override
    public void close() {
        lifecycle.close();
    }

    /** Closes the window and the DMA memory, and leaves the queue pairs, memory regions and QP1 running. */
    @Override
    public void detach() {
        lifecycle.detach();
    }

    /** Each setter throws {@link IllegalArgumentException} for a value outside its range. Not thread-safe. */
    public static final class Builder {
        private final RegisterWindow window;
        private final List<InetAddress> addresses = new ArrayList<>();
        private Generation generation = Generation.V3;
        private @Nullable DmaMemory memory;
        private int firstQpn = FIRST_DATA_QPN;
        private @Nullable Integer lastQpn;
        private boolean resetLive;
        private boolean adopting;
        private MacAddress mac = MacAddress.ZERO;
        private int maxMtu = 4096;
        private int maxReads = 16;
        private @Nullable Consumer<RegisterWrite> trace;
        private Consumer<String> warnings =
                text -> System.getLogger(Ernic.class.getName()).log(System.Logger.Level.WARNING, text);
        private @Nullable Executor stepExecutor;
        private Duration drainTimeout = Duration.ofSeconds(1);
        private Duration watchInterval = Duration.ofMillis(100);
        private int qp1Depth = 256;
        private Duration qp1PollInterval = Duration.ofMillis(4);
        private Duration dataPollInterval = Duration.ofMillis(10);
        private @Nullable InterruptLine interrupts;
        private @Nullable SlotFormat slotFormat;
        private @Nullable Boolean qp1Completions;
        private int clockMegahertz = 200;
        private @Nullable Integer globalBase;
        private @Nullable Integer retransmitBuffers;
        private @Nullable Integer lastOpcode;
        private int retryCountAfterRecovery;
        private int rnrCountAfterRecovery = 7;
        private int regions = RegionTable.USUAL_ENTRIES;
        private @Nullable RandomGenerator random;
        private boolean writeDscp;

        private Builder(RegisterWindow window) {
            this.window = window;
        }

        /** Default V3. */
        public Builder generation(Generation value) {
            generation = requireNonNull(value, "generation");
            return this;
        }

        /** Memory for the device's buffers and rings. With it, the driver brings the device up. */
        public Builder dma(DmaMemory value) {
            memory = requireNonNull(value, "memory");
            return this;
        }

        /**
         * The queue pairs to use, inclusive. By default, from 2 to the last that the device's owner has enabled or else
         * to the generation's highest. No register tells how many were built, so give this for real hardware.
         */
        public Builder qpns(int first, int last) {
            firstQpn = Checks.inRange("the first QPN", first, FIRST_DATA_QPN, Generation.V4.maxQpn());
            lastQpn = Checks.inRange("the last QPN", last, first, Generation.V4.maxQpn());
            return this;
        }

        /** Whether {@link #open} resets those of {@link #qpns} that are enabled, as after a crash, or refuses. */
        public Builder resetLive(boolean reset) {
            resetLive = reset;
            return this;
        }

        /**
         * Whether to take over what an earlier process has left running: its queue pairs, memory regions and QP1. For an
         * endpoint with a journal, and no other. {@link #open} then writes nothing, and what it would refuse or reset is
         * refused or reset when the endpoint opens, if the journal does not know it. Default false.
         */
        public Builder adopting(boolean adopt) {
            adopting = adopt;
            return this;
        }

        /** The device's MAC; by default the first route's. Without DMA memory it is compared, not written. */
        public Builder mac(MacAddress value) {
            mac = requireNonNull(value, "mac");
            return this;
        }

        /** One of the device's two addresses, IPv4 and IPv6. Otherwise as {@link #mac}. */
        public Builder address(InetAddress value) {
            if (value.isAnyLocalAddress() || value.isMulticastAddress()) {
                throw new IllegalArgumentException(AddressText.format(value) + " cannot be a device's own address");
            }
            addresses.removeIf(other -> other.getClass() == value.getClass());
            addresses.add(value);
            return this;
        }

        /** The largest MTU in bytes (default 4096), and the RDMA READs at once (default 16), that the build has. */
        public Builder limits(int maxMtu, int maxReads) {
            this.maxMtu = Checks.mtu(maxMtu);
            this.maxReads = Checks.inRange("maxReads", maxReads, 0, 255);
            return this;
        }

        /** Is shown each write once it is made, on the thread that made it. */
        public Builder trace(Consumer<RegisterWrite> consumer) {
            trace = requireNonNull(consumer, "consumer");
            return this;
        }

        /** Is told, in one line each, of trouble that fails no call. By default it goes to {@link System.Logger}. */
        public Builder warnings(Consumer<String> consumer) {
            warnings = requireNonNull(consumer, "consumer");
            return this;
        }

        /** Runs each {@link ErnicOptions.Step}. By default they run on the loop's {@link Scheduler#workers}. */
        public Builder stepExecutor(Executor executor) {
            stepExecutor = requireNonNull(executor, "executor");
            return this;
        }

        /** How long a teardown waits for sends to finish: at most 8 s, default 1 s. */
        public Builder drainTimeout(Duration limit) {
            drainTimeout = Checks.positive("drainTimeout", limit, Duration.ofSeconds(8));
            return this;
        }

        /** How often enabled queue pairs are polled for first data and fatal errors. Default 100 ms. */
        public Builder watchInterval(Duration interval) {
            watchInterval = Checks.positive("watchInterval", interval);
            return this;
        }

        /** The entries in each of QP1's rings: a power of two, default 256. */
        public Builder qp1Depth(int entries) {
            qp1Depth = ErnicOptions.depth("QP1's depth", entries);
            return this;
        }

        /** The longest pause between two polls of QP1; after traffic they are far shorter. Default 4 ms. */
        public Builder qp1PollInterval(Duration interval) {
            qp1PollInterval = Checks.positive("qp1PollInterval", interval);
            return this;
        }

        /** The longest pause between two polls for what is awaited on a {@link DataPath}. Default 10 ms. */
        public Builder dataPollInterval(Duration interval) {
            dataPollInterval = Checks.positive("dataPollInterval", interval);
            return this;
        }

        /** Makes QP1 wait for this interrupt instead of polling. The driver owns it as it does the window. */
        public Builder interrupts(InterruptLine line) {
            interrupts = requireNonNull(line, "line");
            return this;
        }

        /** What QP1's receive slots hold. It is not known which release of the IP changed that. */
        public Builder slotFormat(SlotFormat format) {
            slotFormat = requireNonNull(format, "format");
            return this;
        }

        /** Whether QP1's CQHEAD tells of finished sends, or STATQP must. Default false on V1, where it is not known. */
        public Builder qp1Completions(boolean counted) {
            qp1Completions = counted;
            return this;
        }

        /** The IP's clock, from which V3 and V4 derive their timeouts. Default 200. */
        public Builder clockMegahertz(int megahertz) {
            clockMegahertz = Checks.inRange("the clock in MHz", megahertz, 1, 2000);
            return this;
        }

        /** The buffers of 4 KiB that keep RDMA WRITEs for resending. Default 4096 on V1, and 1024 on the others. */
        public Builder retransmitBuffers(int count) {
            retransmitBuffers = Checks.inRange("the number of retransmit buffers", count, 1, 0xFFFF);
            return this;
        }

        /** The offset of the global registers in the window. V1's default, 0x20000, is inferred. */
        public Builder globalBase(int offset) {
            globalBase = offset;
            return this;
        }

        /** The opcode that LSTRQREQ starts with. Drivers differ: the default is 4 on V1, and 2 on the others. */
        public Builder lastOpcode(int opcode) {
            lastOpcode = Checks.inRange("the opcode", opcode, 1, 0xFF);
            return this;
        }

        /** The entries of the memory-region table, which the device tree has as {@code xlnx,num-pd}. Default 256. */
        public Builder regions(int entries) {
            regions = Checks.inRange("the number of regions", entries, 1, Generation.V4.maxQpn() + 1);
            return this;
        }

        /** The source of the regions' keys, for repeatable tests. By default a {@link SecureRandom}. */
        public Builder random(RandomGenerator generator) {
            random = requireNonNull(generator, "generator");
            return this;
        }

        /** What recovery writes to STATQP's two retry counts. By default 0, and 7 for the RNR count, which counts down. */
        public Builder retryCountAfterRecovery(int count) {
            retryCountAfterRecovery = Checks.inRange("the retry count", count, 0, 7);
            rnrCountAfterRecovery = count;
            return this;
        }

        /** Whether QPADVCONF gets the connection's DSCP. The guide says to keep that field 0, the default. */
        public Builder writeDscp(boolean write) {
            writeDscp = write;
            return this;
        }

        /**
         * Checks the device and, with DMA memory, brings it up. From here on the driver owns the window and the memory,
         * and closes them, also if this fails.
         *
         * @throws IOException with a message of one line, if the device cannot be used with these settings
         */
        public Ernic open() throws IOException {
            DmaMemory ownedMemory = memory;
            InterruptLine ownedLine = interrupts;
            Runnable unmap = () -> {
                Optional.ofNullable(ownedLine).ifPresent(InterruptLine::close);
                window.close();
                Optional.ofNullable(ownedMemory).ifPresent(DmaMemory::close);
            };
            try {
                RegisterMap map =
                        globalBase == null ? new RegisterMap(generation) : new RegisterMap(generation, globalBase);
                Registers registers = new Registers(window, map.withRegions(regions), trace);
                checkSize(map, firstQpn);
                registers.checkAlive();
                int last = lastQpn == null ? Device.defaultLastQpn(registers, firstQpn, memory != null) : lastQpn;
                checkSize(map, Checks.inRange("the last QPN of a " + generation, last, firstQpn, generation.maxQpn()));
                Limits limits = new Limits(maxMtu, maxReads, last - firstQpn + 1);
                return new Ernic(this, new Opening(registers, settings(last), memory), limits, unmap);
            } catch (IOException | RuntimeException e) {
                unmap.run();
                throw new IOException(Stages.describe(e), e);
            }
        }

        private void checkSize(RegisterMap map, int qpn) throws IOException {
            if (window.size() < map.sizeFor(qpn)) {
                throw new IOException("the window has 0x%x bytes, but a %s needs 0x%x to reach queue pair %s"
                        .formatted(window.size(), generation, map.sizeFor(qpn), qpn));
            }
        }

        private Settings settings(int last) {
            Profile profile = Profile.of(generation);
            return new Settings(
                    profile,
                    firstQpn,
                    last,
                    resetLive,
                    mac,
                    List.copyOf(addresses),
                    clockMegahertz,
                    requireNonNullElse(retransmitBuffers, profile.retransmitBuffers()),
                    requireNonNullElse(lastOpcode, profile.lastOpcode()),
                    retryCountAfterRecovery,
                    rnrCountAfterRecovery,
                    writeDscp,
                    qp1Depth,
                    requireNonNullElse(slotFormat, Slots.usualFormat(generation)),
                    requireNonNullElse(qp1Completions, profile.qp1Completes()),
                    qp1PollInterval,
                    dataPollInterval,
                    drainTimeout,
                    watchInterval,
                    stepExecutor,
                    random == null ? new SecureRandom() : random,
                    warnings);
        }
    }
}
