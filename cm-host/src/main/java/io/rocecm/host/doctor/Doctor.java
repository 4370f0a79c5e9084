package io.rocecm.host.doctor;

import static java.util.Objects.requireNonNullElse;

import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.AddressText;
import io.rocecm.api.internal.Checks;
import io.rocecm.api.internal.Stages;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.RoceSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Goes through what a bring-up needs, in order. After the first failure it does nothing more, since all else may follow from that. */
public final class Doctor {
    /** Where no RDMA program listens, so that the peer's CM answers by itself. */
    private static final int DISCARD_PORT = 9;

    private static final Outcome NO_DEVICE = Outcome.skipped("there is no device, with --device none");
    private static final Outcome NO_PEER = Outcome.skipped("no peer was named");

    /** A host, and the service on it if one is to be tried. */
    public record Peer(InetAddress host, @Nullable ServiceAddress service) {
        /** {@code HOST}, or as {@link ServiceAddress#parse}. */
        public static Peer parse(String text) {
            if (text.contains("]:")
                    || text.chars().filter(letter -> letter == ':').count() == 1) {
                ServiceAddress service = ServiceAddress.parse(text);
                return new Peer(service.host(), service);
            }
            return new Peer(ServiceAddress.parseHost(text), null);
        }
    }

    private interface Check {
        Outcome run() throws IOException;
    }

    private final RoceSettings settings;
    private final @Nullable Peer peer;
    private final BiConsumer<String, Outcome> report;
    private final BooleanSupplier interrupted;
    private @Nullable String failed;
    private @Nullable PeerProbe probe;

    /** The {@code report} is given each check's name and outcome, as soon as it is known. */
    public Doctor(
            RoceSettings settings,
            @Nullable Peer peer,
            BiConsumer<String, Outcome> report,
            BooleanSupplier interrupted) {
        if (peer != null && !Checks.isOneHost(peer.host())) {
            throw new IllegalArgumentException(AddressText.format(peer.host()) + " is not the address of one host");
        }
        this.settings = settings;
        this.peer = peer;
        this.report = report;
        this.interrupted = interrupted;
    }

    public void run() {
        if (settings.device() instanceof DeviceChoice.Mapped place) {
            examine(new MappedBoard(settings, place));
        } else {
            examine(
                    settings.device() == DeviceChoice.Builtin.MODEL
                            ? new ModelBoard(settings.buildModel(), settings)
                            : null);
        }
    }

    /** Closes the board. */
    void examine(@Nullable Board board) {
        try (board;
                NetworkChecks network = new NetworkChecks(settings, peer == null ? null : peer.host())) {
            RegisterChecks registers = board == null ? null : new RegisterChecks(settings, board);
            DmaChecks dma = board == null || registers == null ? null : new DmaChecks(settings, board, registers);
            check("window", () -> registers == null ? NO_DEVICE : registers.window());
            check("generation", () -> registers == null ? NO_DEVICE : registers.generation());
            check("read-back", () -> registers == null ? NO_DEVICE : registers.readBack());
            check("bring-up", () -> registers == null ? NO_DEVICE : registers.bringUp());
            check("dma", () -> dma == null ? NO_DEVICE : dma.memory());
            check("qp1", () -> dma == null ? NO_DEVICE : dma.qp1());
            check(
                    "address",
                    () -> network.address(registers == null || !registers.isOwned() ? null : registers.device()));
            check("port", network::port);
            check("route", () -> peer == null ? NO_PEER : network.route());
            check("neighbour", () -> peer == null ? NO_PEER : network.neighbour());
            check("mtu", () -> peer == null ? NO_PEER : mtu(peer, network, board, dma));
            check("peer", this::answer);
        }
    }

    private void check(String name, Check check) {
        Outcome outcome;
        try {
            if (failed != null || interrupted.getAsBoolean()) {
                outcome = Outcome.skipped(failed == null ? "interrupted" : "mend '" + failed + "' first");
            } else {
                outcome = check.run();
            }
        } catch (IOException e) {
            outcome = Outcome.failed(Stages.describe(e));
        }
        if (outcome.verdict() == Outcome.Verdict.FAILED) {
            failed = name;
        }
        report.accept(name, outcome);
    }

    /** Only the peer knows its own MTU, so it is asked here already. */
    private Outcome mtu(Peer to, NetworkChecks network, @Nullable Board board, @Nullable DmaChecks dma)
            throws IOException {
        Outcome ours = network.mtu();
        if (ours.verdict() == Outcome.Verdict.FAILED) {
            return ours;
        }
        ServiceAddress service = requireNonNullElse(to.service(), ServiceAddress.of(to.host(), DISCARD_PORT));
        if (settings.qp1() == null || board == null || dma == null) {
            probe = PeerProbe.over(settings.wire().open(settings.route()), settings, network.ownAddress(), service);
        } else {
            try (Loan loan = dma.borrow()) {
                probe = loan == null
                        ? null
                        : PeerProbe.over(board.qp1(loan.driver), settings, network.ownAddress(), service);
            }
        }
        return Optional.ofNullable(probe).flatMap(PeerProbe::objectionToMtu).orElse(ours);
    }

    private Outcome answer() {
        if (peer == null) {
            return NO_PEER;
        }
        return probe == null
                ? Outcome.skipped("QP1 is in use, so the peer cannot be asked")
                : probe.answer(peer.service() != null);
    }
}
