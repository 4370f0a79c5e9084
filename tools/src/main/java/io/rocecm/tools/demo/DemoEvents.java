package io.rocecm.tools.demo;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.EventLog;
import io.rocecm.tools.output.JsonLine;
import java.time.InstantSource;
import java.util.Map;

/** The demo as the JSON events of {@code listen} and {@code connect}, each with its {@code side}. */
final class DemoEvents implements DemoView {
    private final Console console;
    private final InstantSource clock;

    DemoEvents(Console console, InstantSource clock) {
        this.console = console;
        this.clock = clock;
    }

    @Override
    public void frame(Party sender, Frame frame) {
        if (frame.bth().destinationQp() == Bth.CM_QP) {
            console.line(log(sender)
                    .event("sent")
                    .with("message", frame.mad().orElseThrow().message().type()));
        } else {
            console.line(log(sender)
                    .event("packet")
                    .with("opcode", frame.opcode())
                    .with("psn", frame.bth().psn())
                    .with("bytes", frame.payloadLength()));
        }
    }

    @Override
    public void pinged(byte[] bytes) {
        console.line(log(Party.CLIENT).event("ping").with("sequence", 0).with("bytes", bytes.length));
    }

    @Override
    public void register(Party party, RegisterWrite write) {
        log(party).register(write);
    }

    @Override
    public void established(Party party, Connection connection) {
        log(party).established(connection, true);
    }

    @Override
    public void disconnected(Party party, Connection connection, Ending ending) {
        log(party).disconnected(connection.number(), ending);
    }

    private EventLog log(Party party) {
        return new EventLog(console, true, clock, Map.of("side", JsonLine.word(party)));
    }
}
