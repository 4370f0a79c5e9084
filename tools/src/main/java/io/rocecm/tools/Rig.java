package io.rocecm.tools;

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
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The transport and the device that {@link LiveOptions} describe, joined together. */
final class Rig {
    private final LiveOptions options;
    private final Consumer<String> warnings;
    private final Consumer<RegisterWrite> trace;
    /** Closes what is open so far, the latest first. */
    private final Deque<Runnable> undo = new ArrayDeque<>();

    private @Nullable ErnicModel model;

    Rig(LiveOptions options, Consumer<String> warnings, Consumer<RegisterWrite> trace) {
        this.options = options;
        this.warnings = warnings;
        this.trace = trace;
    }

    /**
     * Opens the network before the device, so that a mistake in the first leaves hardware untouched.
     *
     * @param tap is applied to the transport that sees every frame
     */
    RoceEndpoint.Builder open(UnaryOperator<Transport> tap) throws IOException {
        HostRouter router = options.route.router();
        boolean qp1 = options.via.kind() == Carrier.Kind.QP1;
        if (options.device instanceof Places.Mapped place) {
            Transport wire = qp1 ? null : openWire(router);
            Ernic driver = openHardware(place);
            return RoceEndpoint.builder(tap.apply(wire == null ? closing(driver.qp1(router)) : wire))
                    .device(driver);
        }
        Transport wire = tap.apply(openWire(router));
        if (options.device == Places.Builtin.NONE) {
            Values.QpnRange qpns = options.qpns;
            return RoceEndpoint.builder(wire)
                    .device(qpns == null ? QueuePairPort.none() : QueuePairPort.none(qpns.first(), qpns.last()));
        }
        ErnicModel chip = buildModel();
        model = chip;
        Ernic.Builder settings = configure(chip.registers()).dma(chip.dma());
        if (options.qp1.interrupts) {
            settings.interrupts(chip.interrupts());
        }
        Ernic driver = settings.open();
        return RoceEndpoint.builder(qp1 ? driver.qp1(chip.plugInto(wire), wire.loop()) : chip.share(wire))
                .device(driver);
    }

    private Transport openWire(HostRouter router) throws IOException {
        return closing(options.wire().open(options.route, router));
    }

    private Transport closing(Transport transport) {
        undo.push(transport::close);
        return transport;
    }

    private ErnicModel buildModel() {
        ErnicModel.Builder chip = ErnicModel.builder(options.driver.generation);
        Optional.ofNullable(options.driver.globalBase).map(Places.Offset::bytes).ifPresent(chip::globalBase);
        options.qp1.applyTo(chip);
        if (options.anyLength) {
            chip.anyLength(true);
        }
        return chip.build();
    }

    private Ernic openHardware(Places.Mapped place) throws IOException {
        RegisterWindow window =
                RegisterWindow.map(place.path(), place.offset(), options.driver.generation.windowSize());
        undo.push(window::close);
        Ernic.Builder settings = configure(window);
        Places.Dma dma = options.driver.dma;
        if (dma != null) {
            DmaMemory memory = DmaMemory.map(dma.place().path(), dma.place().offset(), dma.size(), dma.busAddress());
            undo.push(memory::close);
            settings.dma(memory);
        }
        if (options.qp1.interrupts) {
            settings.interrupts(InterruptLine.uio(place.path()));
        }
        Ernic driver = settings.open();
        undo.push(driver::close);
        return driver;
    }

    private Ernic.Builder configure(RegisterWindow window) {
        Ernic.Builder driver = Ernic.builder(window).warnings(warnings);
        options.driver.applyTo(driver);
        options.qp1.applyTo(driver);
        options.route.addresses.forEach(driver::address);
        Optional.ofNullable(options.route.mac).ifPresent(driver::mac);
        Optional.ofNullable(options.qpns).ifPresent(qpns -> driver.qpns(qpns.first(), qpns.last()));
        return options.driver.traceRegisters ? driver.trace(trace) : driver;
    }

    /** The endpoint's counters, and those of the frames that the model dropped before it could see them. */
    Map<String, Long> withModelDrops(Map<String, Long> counters) {
        Map<String, Long> all = new TreeMap<>(counters);
        if (model != null) {
            model.drops().forEach((reason, count) -> all.put("model.dropped." + reason, count));
        }
        return all;
    }

    /** For when no endpoint came to own the parts. */
    void abandon() {
        undo.forEach(Runnable::run);
    }

    /** For when the endpoint has closed. */
    void finish() {
        if (model != null) {
            model.unplug();
            Stream.concat(model.mistakes().stream(), model.fatalErrors().stream())
                    .forEach(line -> warnings.accept("the model: " + line));
        }
    }
}
