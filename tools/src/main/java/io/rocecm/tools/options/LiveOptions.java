package io.rocecm.tools.options;

import static io.rocecm.tools.cli.Usage.refuseIf;

import io.rocecm.api.ConnectionOptions;
import io.rocecm.ernic.ErnicOptions;
import io.rocecm.host.BenchSimulation;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.EndpointSettings;
import io.rocecm.host.Operator;
import io.rocecm.host.PeerLimits;
import io.rocecm.host.QpnRange;
import io.rocecm.host.RoceSettings;
import io.rocecm.host.StateSettings;
import io.rocecm.host.TransportChoice;
import io.rocecm.tools.cli.CommandContext;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command that opens an endpoint. */
public final class LiveOptions {
    private static final Set<String> OF_A_BOARD =
            Set.of("--qpns", "--generation", "--global-base", "--clock-mhz", "--regions", "--reset-live");

    private final AtomicBoolean modelMentioned = new AtomicBoolean();

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    @Option(
            names = "--via",
            paramLabel = "udp|raw:IFACE|sim:PATH|qp1|iwarp",
            description = "How CM messages travel (default: udp).")
    public TransportChoice via = TransportChoice.UDP;

    @Option(
            names = "--device",
            paramLabel = "DEVICE",
            description = "Where queue pairs are programmed: model (the default), none, sim, or PATH[@OFFSET].")
    public DeviceChoice device = DeviceChoice.Builtin.MODEL;

    @Option(
            names = "--wire",
            paramLabel = "udp|raw:IFACE|sim:PATH",
            description = "What the model's port is plugged into (default: as --via, or udp).")
    private @Nullable TransportChoice wire;

    @Option(names = "--qpns", paramLabel = "A-B", description = "The queue pairs to use (default: all).")
    @Nullable
    QpnRange qpns;

    @Option(
            names = "--mtu",
            paramLabel = "BYTES",
            description =
                    "The path MTU to ask for, and the largest to accept: 256 to 4096 (default: what fits the link).")
    @Nullable
    Integer mtu;

    @Option(names = "--guid", paramLabel = "HEX", description = "Our CA GUID (default: from the MAC).")
    Values.@Nullable Guid guid;

    @Option(
            names = "--keep-alive",
            paramLabel = "DURATION",
            description = "Probe a peer that has been silent this long; 0 is never (default: 0, or 60s with iWARP).")
    private @Nullable Duration keepAlive;

    @Option(names = "--pcap", paramLabel = "FILE", description = "Record every frame.")
    @Nullable
    Path pcap;

    @Option(names = "--counters", description = "At the end, show the counts of messages and drops.")
    public boolean counters;

    @Option(names = "--json", description = "Print JSON Lines.")
    public boolean json;

    @ArgGroup(validate = false, heading = "%nAddresses by hand (default: from the host's tables):%n")
    RouteOptions route = new RouteOptions();

    @ArgGroup(validate = false, heading = "%nThe ERNIC:%n")
    public DriverOptions driver = new DriverOptions();

    @ArgGroup(validate = false, heading = "%nWith --via qp1:%n")
    Qp1Options qp1 = new Qp1Options();

    @ArgGroup(validate = false, heading = "%nWith --via iwarp:%n")
    IwarpOptions iwarp = new IwarpOptions();

    /** Lifts the model's limits on RDMA. Only a command that moves data has an option for it. */
    public boolean anyLength;

    /** Only a command that listens has options for it. */
    public PeerLimits peers = PeerLimits.NONE;

    /** Only a command that can adopt connections has options for it. */
    public @Nullable StateSettings state;

    /** The network that this process opens, unless a real device's QP1 is the only one. */
    private TransportChoice wire() {
        return via.kind() == TransportChoice.Kind.QP1 ? Objects.requireNonNullElse(wire, TransportChoice.UDP) : via;
    }

    /** As {@link SimOptions#start}. Call it before {@link #settings}. */
    public Optional<BenchSimulation> simulation(SimOptions sim, @Nullable InetAddress own, CommandContext context)
            throws IOException {
        return sim.start(wire(), route, own, context);
    }

    /**
     * Says that the model stands in, if {@code --device} seems to have been forgotten: there are options that describe a
     * board, or the address is on a real network. Loopback reaches no board, so there the model is what was meant. It
     * says so only once.
     */
    public void warnIfDeviceIsForgotten(@Nullable InetAddress address, Operator operator) {
        List<String> names = given().stream().map(OptionSpec::longestName).toList();
        boolean modelled = !names.contains("--device")
                && wire == null
                && via.kind() != TransportChoice.Kind.IWARP
                && via.kind() != TransportChoice.Kind.SIM;
        boolean forABoard = via.kind() == TransportChoice.Kind.QP1
                || names.stream().anyMatch(OF_A_BOARD::contains)
                || (address != null && !address.isLoopbackAddress());
        if (modelled && forABoard && !modelMentioned.getAndSet(true)) {
            operator.warn("no --device was given, so queue pairs are programmed on the model, not on a board");
        }
    }

    /** Adds what the device is to be told about each connection. */
    public ConnectionOptions.Builder applyTo(ConnectionOptions.Builder connection) {
        return device == DeviceChoice.Builtin.NONE
                ? connection
                : connection.deviceOptions(driver.forEachConnection().build());
    }

    /** The same, for a command that adds to it. Null unless the device is an ERNIC. */
    public @Nullable Supplier<ErnicOptions.Builder> ernicDefaults() {
        return device == DeviceChoice.Builtin.NONE || via.kind() == TransportChoice.Kind.IWARP
                ? null
                : driver::forEachConnection;
    }

    /** Refuses options that contradict each other, or that would have no effect. */
    public EndpointSettings settings() {
        check();
        return new EndpointSettings(
                via.kind() == TransportChoice.Kind.IWARP ? iwarp.settings() : roceSettings(), keepAlive, peers);
    }

    private RoceSettings roceSettings() {
        return new RoceSettings(
                wire(),
                via.kind() == TransportChoice.Kind.QP1 ? qp1.settings() : null,
                route.settings(),
                device,
                driver.settings(anyLength),
                qpns,
                mtu,
                guid == null ? null : guid.bits(),
                pcap,
                state);
    }

    private void check() {
        if (via.kind() == TransportChoice.Kind.IWARP) {
            IwarpOptions.check(this, given());
            return;
        }
        refuseAny(IwarpOptions.class, " needs --via iwarp");
        boolean viaQp1 = via.kind() == TransportChoice.Kind.QP1;
        boolean model = device == DeviceChoice.Builtin.MODEL;
        boolean simulated = device == DeviceChoice.Builtin.SIM;
        boolean hardware = simulated || device instanceof DeviceChoice.Mapped;
        boolean raw = wire().isEthernet();
        refuseIf(simulated && via.kind() != TransportChoice.Kind.SIM, "--device sim needs --via sim:PATH");
        refuseIf(viaQp1 && !model && !hardware, "--via qp1 needs a device, so it cannot go with --device none");
        refuseIf(viaQp1 && hardware && driver.dma == null, "--via qp1 needs memory for QP1's rings; give --dma");
        refuseIf(model && driver.dma != null, "--dma needs --device PATH; the model brings its own memory");
        if (wire != null) {
            refuseIf(
                    wire.kind() != TransportChoice.Kind.UDP && !wire.isEthernet(),
                    "--wire is udp, raw:IFACE or sim:PATH, not " + wire);
            refuseIf(!model, "--wire plugs in the model, so it needs --device model");
            refuseIf(
                    !viaQp1 && !wire.equals(via),
                    "--wire " + wire + " differs from --via " + via + ", but the two share port 4791; use --via " + wire
                            + " or --via qp1");
        }
        refuseIf(route.vlanPriority != null && !via.isEthernet(), "--vlan-priority needs --via raw:IFACE or sim:PATH");
        refuseIf(
                route.vlan != null && !raw && !(viaQp1 && hardware),
                "--vlan needs raw:IFACE, sim:PATH or a real device's QP1; over UDP, use the address of a VLAN interface");
        refuseIf(route.networkInterface != null && raw, "--interface cannot go with " + wire() + ", which names one");
        refuseIf(
                (model || hardware)
                        && route.addresses.stream()
                                        .map(Object::getClass)
                                        .distinct()
                                        .count()
                                < route.addresses.size(),
                "--address can be given once for IPv4 and once for IPv6, since an ERNIC holds one of each");
        refuseIf(qp1.interrupts && qp1.pollInterval != null, "--poll-interval cannot go with --interrupts");
        if (!viaQp1) {
            refuseAny(Qp1Options.class, " needs --via qp1");
        }
        if (!model && !hardware) {
            refuseAny(DriverOptions.class, " needs an ERNIC, so it cannot go with --device none");
        }
    }

    private List<OptionSpec> given() {
        return Objects.requireNonNull(command).commandLine().getParseResult().matchedOptions();
    }

    private void refuseAny(Class<?> group, String why) {
        for (OptionSpec given : given()) {
            refuseIf(given.group() != null && given.group().typeInfo().getType() == group, given.longestName() + why);
        }
    }
}
