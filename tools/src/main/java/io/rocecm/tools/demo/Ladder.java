package io.rocecm.tools.demo;

import io.rocecm.api.Connection;
import io.rocecm.api.Ending;
import io.rocecm.api.QueuePair;
import io.rocecm.api.ServiceAddress;
import io.rocecm.codec.cm.CmMessage;
import io.rocecm.codec.cm.Rep;
import io.rocecm.codec.cm.Req;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.Reth;
import io.rocecm.ernic.RegisterWrite;
import io.rocecm.host.rping.Rping;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.JsonLine;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The demo as a sequence diagram, with each party's register writes between the messages. */
final class Ladder implements DemoView {
    private static final int WIDTH = 84;
    /** The registers that take what the handshake has agreed. */
    private static final Map<String, String> AGREED = Map.of(
            "MACDESADDLSB", "the peer's MAC, low",
            "MACDESADDMSB", "the peer's MAC, high",
            "DESTQPCONF", "the peer's QPN",
            "IPDESADDR1", "the peer's IP address",
            "SQPSN", "we send from the peer's starting PSN",
            "LSTRQREQ", "our own starting PSN, less one",
            "TIMEOUTCONF", "ACK timeout and retry counts",
            "QPCONF", "MTU and enable, written last");

    private final Console console;
    private final InetAddress client;
    private final ServiceAddress server;
    private final boolean everyWrite;
    private final Set<Party> programmed = new HashSet<>();
    private final Set<Party> connected = new HashSet<>();
    private int hidden;

    Ladder(Console console, InetAddress client, ServiceAddress server, boolean everyWrite) {
        this.console = console;
        this.client = client;
        this.server = server;
        this.everyWrite = everyWrite;
    }

    @Override
    public void begin() {
        String left = "client " + ServiceAddress.formatHost(client);
        String right = "server " + server;
        console.line(left + " ".repeat(WIDTH + 2 - left.length() - right.length()) + right);
    }

    @Override
    public void frame(Party sender, Frame frame) {
        if (frame.bth().destinationQp() == Bth.CM_QP) {
            arrow(sender, "-", describe(frame.mad().orElseThrow().message()));
        } else if (!frame.opcode().isResponse()) {
            String operation = frame.opcode().operation().name().replaceAll("_.*", "");
            int bytes = frame.reth().map(Reth::length).orElse(frame.payloadLength());
            arrow(
                    sender,
                    ".",
                    String.format(
                            "%s  %d bytes, PSN 0x%06x",
                            operation, bytes, frame.bth().psn()));
        }
    }

    @Override
    public void pinged(byte[] bytes) {
        note(Party.CLIENT, "back: " + Rping.text(bytes));
    }

    private void arrow(Party sender, String stroke, String text) {
        String label = " " + text + " ";
        String tail = stroke.repeat(4);
        String shaft = stroke.repeat(Math.max(WIDTH - label.length() - 5, 0));
        row(sender == Party.CLIENT ? tail + label + shaft + ">" : "<" + shaft + label + tail);
    }

    @Override
    public void register(Party party, RegisterWrite write) {
        boolean ofConnection = write.qpn().orElse(0) > 1;
        boolean switches = ofConnection && write.register().equals("QPCONF");
        String meaning = ofConnection && !programmed.contains(party) ? AGREED.get(write.register()) : null;
        if (switches && !programmed.add(party) && connected.remove(party)) {
            meaning = "disable";
        }
        if (everyWrite) {
            note(party, write.toString());
        } else if (meaning != null) {
            note(
                    party,
                    String.format(
                            "QP %d  %-12s = 0x%08x  %s",
                            write.qpn().orElse(0), write.register(), write.value(), meaning));
        } else {
            hidden++;
        }
    }

    @Override
    public void established(Party party, Connection connection) {
        connected.add(party);
        QueuePair agreed = connection.queuePair();
        note(
                party,
                String.format(
                        "established: sends from PSN 0x%06x, receives from 0x%06x, MTU %d",
                        agreed.sendPsn(), agreed.receivePsn(), agreed.mtu()));
    }

    @Override
    public void disconnected(Party party, Connection connection, Ending ending) {
        note(party, ending.text());
    }

    @Override
    public void end() {
        if (hidden > 0) {
            console.line("");
            console.line("The dotted arrows are one rping, without its ACKs and the READ's response.");
            console.line(
                    "--trace-regs shows " + hidden + " more writes: bring-up, rings, memory regions and teardown.");
        }
    }

    private void note(Party party, String text) {
        row(" " + JsonLine.word(party) + "  " + text);
    }

    private void row(String inside) {
        console.line("|" + inside + (inside.length() > WIDTH ? "" : " ".repeat(WIDTH - inside.length()) + "|"));
    }

    private static String describe(CmMessage message) {
        if (message instanceof Req req) {
            return offer("REQ", req.localQpn(), req.startingPsn());
        }
        return message instanceof Rep rep
                ? offer("REP", rep.localQpn(), rep.startingPsn())
                : message.type().name();
    }

    private static String offer(String name, int qpn, int psn) {
        return String.format("%s  QPN %d, starting PSN 0x%06x", name, qpn, psn);
    }
}
