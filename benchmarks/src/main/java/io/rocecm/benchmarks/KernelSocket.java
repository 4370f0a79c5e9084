package io.rocecm.benchmarks;

import io.rocecm.codec.frame.Udp;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Linux says of port 4791 on an IPv4 address: the memory of the waiting datagrams, and how many found no room. */
record KernelSocket(long queuedBytes, long drops) {
    static KernelSocket on(InetAddress host) throws IOException {
        int address = ByteBuffer.wrap(host.getAddress())
                .order(ByteOrder.nativeOrder())
                .getInt();
        String local = String.format("%08X:%04X", address, Udp.ROCE_PORT);
        // A reading can skip a line if another socket closes meanwhile.
        for (int tries = 0; tries < 3; tries++) {
            for (String line : Files.readAllLines(Path.of("/proc/net/udp"))) {
                String[] columns = line.strip().split("[ ]+", -1);
                if (columns[1].equals(local)) {
                    String queued = columns[4].substring(columns[4].indexOf(':') + 1);
                    return new KernelSocket(Long.parseLong(queued, 16), Long.parseLong(columns[columns.length - 1]));
                }
            }
        }
        throw new IOException("no socket is open on " + host.getHostAddress());
    }
}
