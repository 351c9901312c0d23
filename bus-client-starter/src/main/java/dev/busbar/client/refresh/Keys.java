package dev.busbar.client.refresh;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Compares config keys as relaxed binding does, on plain strings. */
final class Keys {

    private Keys() {}

    /** The one spelling of {@code shop.maxSize[0]} and {@code shop.max-size[0]}: {@code shop.maxsize.0}. */
    static String uniform(String key) {
        StringBuilder uniform = new StringBuilder(key.length());
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            if (c == '.' || c == '[') {
                if (i > 0 && key.charAt(i - 1) != '.') {
                    uniform.append('.');
                }
            } else if (c != '-' && c != '_' && c != ']') {
                uniform.append(Character.toLowerCase(c));
            }
        }
        return uniform.toString();
    }

    /** The uniform names that cover a key: its own, those of its ancestors, and the empty name. */
    static List<String> lineage(String key) {
        String name = uniform(key);
        List<String> lineage = new ArrayList<>();
        for (int end = name.length(); end > 0; end = name.lastIndexOf('.', end - 1)) {
            lineage.add(name.substring(0, end));
        }
        lineage.add("");
        return lineage;
    }

    /** Whether the key is one of the uniform names, or lies under one. */
    static boolean covered(String key, Set<String> names) {
        for (String name : lineage(key)) {
            if (names.contains(name)) {
                return true;
            }
        }
        return false;
    }
}
