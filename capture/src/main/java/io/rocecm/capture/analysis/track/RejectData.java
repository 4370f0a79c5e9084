package io.rocecm.capture.analysis.track;

import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import io.rocecm.codec.nvme.NvmeStatus;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Puts the private data of an application's rejection into words. */
public final class RejectData {
    private RejectData() {}

    /** The bytes are not empty, and have no zeros at their end. */
    public static String explain(byte[] bytes, OptionalInt port) {
        String data = HexFormat.of().formatHex(bytes);
        // NVMe-oF runs on other ports too, so there its shape has to do: format 0, and a status that is defined.
        boolean nvmeShape = bytes.length == 3
                && bytes[0] == 0
                && bytes[1] == 0
                && bytes[2] > 0
                && bytes[2] <= NvmeStatus.INVALID_CONTROLLER_ID.code();
        boolean nvmePort = port.orElse(0) == NvmeRequest.PORT;
        if (nvmeShape || (nvmePort && bytes.length <= NvmeReject.SIZE)) {
            NvmeStatus status = NvmeReject.decode(Arrays.copyOf(bytes, NvmeReject.SIZE))
                    .orElseThrow()
                    .status();
            return (nvmePort ? "" : "private data " + data + ", which would be ") + "NVMe over Fabrics status "
                    + status;
        }
        boolean printable =
                bytes.length > 2 && IntStream.range(0, bytes.length).allMatch(i -> bytes[i] >= ' ' && bytes[i] <= '~');
        return "private data " + data
                + (printable ? " (\"" + new String(bytes, StandardCharsets.US_ASCII) + "\")" : "");
    }
}
