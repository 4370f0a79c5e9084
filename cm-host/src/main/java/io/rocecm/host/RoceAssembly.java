package io.rocecm.host;

import io.rocecm.api.QueuePairPort;
import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.Ernic;
import io.rocecm.ernic.InterruptLine;
import io.rocecm.ernic.RegisterWindow;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.ernic.model.ErnicModel;
import io.rocecm.transport.HostRouter;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.Transport;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins a transport and a device, and holds the parts until an endpoint owns them. */
final class RoceAssembly {
    private final RoceSettings settings;
    private final HostSurroundings surroundings;
    private final Fittings fittings;
    /** Closes what is open so far, the latest first. */
    private final Deque<Runnable> undo = new ArrayDeque<>();

    private @Nullable ErnicModel model;
    private @Nullable Ernic ernic;
    private Recording savedWrites = Recording.NONE;

    RoceAssembly(RoceSettings settings, HostSurroundings surroundings, Fittings fittings) {
        this.fittings = fittings;
        this.settings = settings;
        this.surroundings = surroundings;
    }

    /**
     * Opens the network before the device, so that a mistake in the first leaves hardware untouched.
     *
     * @param tap is applied to the transport that sees every frame
     */
    RoceEndpoint.Builder open(UnaryOperator<Transport> tap) throws IOException {
        savedWrites = Recording.ofRegisters(settings.ernic().savedWrites(), surroundings.operator());
        if (settings.device() instanceof DeviceChoice.Mapped place) {
            return withHardware(place, tap);
        }
        Transport wire = tap.apply(openWire());
        if (settings.device() == DeviceChoice.Builtin.MODEL) {
            return withModel(wire);
        }
        if (settings.device() == DeviceChoice.Builtin.SIM) {
            int size = settings.ernic().generation().windowSize();
            return join(wire, openDriver(withMappedMemory(surroundings.network().registers(size))));
        }
        QpnRange qpns = settings.qpns();
        return join(wire, qpns == null ? QueuePairPort.none() : QueuePairPort.none(qpns.first(), qpns.last()));
    }

    private RoceEndpoint.Builder join(Transport transport, QueuePairPort device) {
        ernic = device instanceof Ernic driver ? driver : null;
        return RoceEndpoint.builder(transport).device(fittings.around(device));
    }

    private RoceEndpoint.Builder withHardware(DeviceChoice.Mapped place, UnaryOperator<Transport> tap)
            throws IOException {
        if (settings.qp1() == null) {
            Transport wire = tap.apply(openWire());
            return join(wire, openHardware(place));
        }
        HostRouter router = settings.route().newRouter();
        Ernic driver = openHardware(place);
        return join(tap.apply(closing(driver.qp1(router))), driver);
    }

    private RoceEndpoint.Builder withModel(Transport wire) throws IOException {
        ErnicModel chip = settings.buildModel();
        model = chip;
        Ernic.Builder configured = configure(chip.registers()).dma(chip.dma());
        if (usesInterrupts()) {
            configured.interrupts(chip.interrupts());
        }
        Ernic driver = configured.open();
        Transport messages = settings.qp1() == null ? chip.share(wire) : driver.qp1(chip.plugInto(wire), wire.loop());
        return join(messages, driver);
    }

    private Transport openWire() throws IOException {
        return closing(surroundings.network().open(settings.wire(), settings.route()));
    }

    private Transport closing(Transport transport) {
        undo.push(transport::close);
        return transport;
    }

    private Ernic openHardware(DeviceChoice.Mapped place) throws IOException {
        RegisterWindow window = RegisterWindow.map(
                place.path(), place.offset(), settings.ernic().generation().windowSize());
        undo.push(window::close);
        Ernic.Builder configured = withMappedMemory(window);
        if (usesInterrupts()) {
            configured.interrupts(InterruptLine.uio(place.path()));
        }
        return openDriver(configured);
    }

    private Ernic.Builder withMappedMemory(RegisterWindow window) throws IOException {
        Ernic.Builder configured = configure(window);
        DmaRegion dma = settings.ernic().dma();
        if (dma != null) {
            DmaMemory memory = DmaMemory.map(dma.place().path(), dma.place().offset(), dma.size(), dma.busAddress());
            undo.push(memory::close);
            configured.dma(memory);
        }
        return configured;
    }

    private Ernic openDriver(Ernic.Builder configured) throws IOException {
        Ernic driver = configured.open();
        undo.push(driver::close);
        return driver;
    }

    private boolean usesInterrupts() {
        return settings.qp1() != null && settings.qp1().interrupts();
    }

    private Ernic.Builder configure(RegisterWindow window) {
        Ernic.Builder driver =
                settings.driver(window).adopting(settings.state() != null).warnings(surroundings.operator()::warn);
        surroundings.network().random().ifPresent(driver::random);
        settings.route().addresses().forEach(driver::address);
        Optional.ofNullable(settings.route().mac()).ifPresent(driver::mac);
        Consumer<RegisterWrite> saving = savedWrites::add;
        Stream.of(surroundings.registerTrace(), settings.ernic().savedWrites() == null ? null : saving)
                .filter(Objects::nonNull)
                .reduce(Consumer::andThen)
                .ifPresent(driver::trace);
        return driver;
    }

    Ernic ernic() {
        return Objects.requireNonNull(ernic, "the device is no ERNIC");
    }

    ErnicModel model() {
        return Objects.requireNonNull(model, "the device is not the model");
    }

    /** The frames that the model dropped before the endpoint could see them, by reason. */
    Map<String, Long> modelDrops() {
        return model == null ? Map.of() : model.drops();
    }

    /** For when no endpoint came to own the parts. */
    void abandon() {
        undo.forEach(Runnable::run);
        savedWrites.spare();
        savedWrites.close();
    }

    /** For when the endpoint has closed. */
    void finish() {
        savedWrites.close();
        if (model != null) {
            model.unplug();
            Stream.concat(model.mistakes().stream(), model.fatalErrors().stream())
                    .forEach(line -> surroundings.operator().warn("the model: " + line));
        }
    }
}
