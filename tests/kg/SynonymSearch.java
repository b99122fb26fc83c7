// Usage: SynonymSearch FILE query|index QUERY...   Documents are the lines of standard input.
// Prints, for each query, the numbers of the documents that it finds.
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.QueryBuilder;

public class SynonymSearch {
    static Analyzer analyzer(Path file, boolean synonyms, boolean flatten) throws Exception {
        var chain = CustomAnalyzer.builder(file.getParent()).withTokenizer("standard").addTokenFilter("lowercase");
        if (synonyms) {
            // Like Elasticsearch after a stop filter, this parses the file with an analyzer that drops words.
            chain.addTokenFilter("synonymGraph", "synonyms", file.getFileName().toString(),
                "analyzer", Strict.class.getName());
        }
        if (synonyms && flatten) chain.addTokenFilter("flattenGraph");
        return chain.build();
    }

    public static class Strict extends org.apache.lucene.analysis.AnalyzerWrapper {
        final Analyzer inner = new org.apache.lucene.analysis.standard.StandardAnalyzer(
            org.apache.lucene.analysis.en.EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
        public Strict() { super(GLOBAL_REUSE_STRATEGY); }
        protected Analyzer getWrappedAnalyzer(String field) { return inner; }
    }

    public static void main(String[] args) throws Exception {
        Thread.currentThread().setContextClassLoader(SynonymSearch.class.getClassLoader());
        var file = Path.of(args[0]);
        boolean atIndex = args[1].equals("index");
        var directory = new ByteBuffersDirectory();
        try (var writer = new IndexWriter(directory, new IndexWriterConfig(analyzer(file, atIndex, true)))) {
            for (var line : new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
                writer.addDocument(List.of(new TextField("text", line, Field.Store.NO)));
            }
        }
        var searcher = new IndexSearcher(DirectoryReader.open(directory));
        var queries = new QueryBuilder(analyzer(file, !atIndex, false));
        for (var query : Arrays.copyOfRange(args, 2, args.length)) {
            var hits = searcher.search(queries.createBooleanQuery("text", query), 100).scoreDocs;
            System.out.println(Arrays.toString(Arrays.stream(hits).mapToInt(hit -> hit.doc).sorted().toArray()));
        }
    }
}
