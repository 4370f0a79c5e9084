package io.rocecm.tools;

import io.rocecm.tools.cli.Interrupt;
import io.rocecm.tools.output.Console;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the classes that the commands need, for the launcher's class archive. It opens no socket. */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] args) throws IOException {
        Main.configureLibraries(false);
        Path capture = Files.createTempFile("rocecm", ".pcap");
        try {
            run("demo", "--pcap", capture.toString());
            run("decode", capture.toString());
            run("analyze", capture.toString());
            run("analyze", "--json", capture.toString());
        } finally {
            Files.delete(capture);
        }
        run("--help");
        RoceEndpoint.open(UdpTransport.open()).close();
    }

    private static void run(String... args) {
        Rocecm.run(
                new Console(OutputStream.nullOutputStream(), OutputStream.nullOutputStream()), new Interrupt(), args);
    }
}
