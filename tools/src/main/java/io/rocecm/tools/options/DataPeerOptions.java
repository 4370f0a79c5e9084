package io.rocecm.tools.options;

import static io.rocecm.tools.cli.Usage.refuseIf;
import static java.util.Objects.requireNonNullElse;

import io.rocecm.ernic.MemoryRegion;
import io.rocecm.host.DeviceChoice;
import io.rocecm.host.HostedEndpoint;
import io.rocecm.host.TransportChoice;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a listener offers to a peer that tests the data path. */
public final class DataPeerOptions {
    private static final int ECHO_SLOT_BYTES = 4096;

    @Option(names = "--region", paramLabel = "BYTES", description = "Offer this much memory for READ and WRITE.")
    private @Nullable Integer regionBytes;

    @Option(names = "--echo", description = "Send each SEND back. Receive slots then default to 4096 bytes.")
    public boolean echo;

    @Option(names = "--any-length", description = "Let the model take RDMA that is not in multiples of 64 bytes.")
    private boolean anyLength;

    /** Refuses a device that cannot do it. */
    public void applyTo(LiveOptions live) {
        boolean ernic = live.ernicDefaults() != null;
        boolean model = live.device == DeviceChoice.Builtin.MODEL && live.via.kind() != TransportChoice.Kind.IWARP;
        refuseIf(regionBytes != null && regionBytes < 1, "--region is " + regionBytes + ", but must be at least 1");
        refuseIf(regionBytes != null && !ernic, "--region needs an ERNIC or its model");
        refuseIf(regionBytes != null && !model && live.driver.dma == null, "--region needs memory; give --dma");
        refuseIf(echo && !model, "--echo needs the model, since an ERNIC is not known to tell the length of a SEND");
        refuseIf(
                echo && live.driver.hardwareHandshake, "--echo rings the doorbells, so leave out --hardware-handshake");
        refuseIf(anyLength && !model, "--any-length needs the model");
        live.anyLength = anyLength;
        if (echo) {
            live.driver.slotBytes = requireNonNullElse(live.driver.slotBytes, ECHO_SLOT_BYTES);
        }
    }

    /** The endpoint frees it as it closes. */
    public Optional<MemoryRegion> offerRegion(HostedEndpoint host, LiveOptions live) {
        int domain = requireNonNullElse(live.driver.protectionDomain, 1);
        return Optional.ofNullable(regionBytes).map(bytes -> host.offer(bytes, domain));
    }
}
