package dev.busbar.server.loading;

import dev.busbar.bus.receipt.Problem;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Refuses a YAML file whose aliases multiply. Spring Boot expands them without limit, so a few lines could fill the heap. */
final class YamlAliases {

    static final long MAX_VALUES = 200_000;

    private final IdentityHashMap<Node, Long> sizes = new IdentityHashMap<>();

    private YamlAliases() {}

    static void check(SnapshotResource file) throws IOException {
        String text = file.getContentAsString(StandardCharsets.ISO_8859_1);
        if (!text.contains("&") || !text.contains("*")) {
            return;
        }
        LoaderOptions options = new LoaderOptions();
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setCodePointLimit(Integer.MAX_VALUE);
        YamlAliases counter = new YamlAliases();
        long values = 0;
        for (Node document : new Yaml(options).composeAll(new UnicodeReader(file.getInputStream()))) {
            values += counter.size(document);
        }
        if (values > MAX_VALUES) {
            throw new BrokenFileException(
                    new Problem(null, "its aliases expand to more than " + MAX_VALUES + " values", file.path()));
        }
    }

    private long size(Node node) {
        // While a node is being counted it is too large, which is the right answer if it contains itself.
        Long known = sizes.putIfAbsent(node, MAX_VALUES + 1);
        if (known != null) {
            return known;
        }
        List<Node> children = node instanceof MappingNode map
                ? map.getValue().stream().map(NodeTuple::getValueNode).toList()
                : node instanceof SequenceNode list ? list.getValue() : List.of();
        long size = Math.min(1 + children.stream().mapToLong(this::size).sum(), MAX_VALUES + 1);
        sizes.put(node, size);
        return size;
    }
}
