import bz2
import tracemalloc

import pytest

from lexent.errors import InputError
from lexent.text import xml
from lexent.text.xml import check_xml, xml_elements


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "file.xml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


def test_elements_come_whole_and_without_namespaces(tmp_path):
    path = tmp_path / "dump.xml.bz2"
    text = (
        '<w xmlns="urn:w" lang="pt"><x/><page><r><t>a &amp; b</t></r></page><page><r><t>é</t></r></page></w>'
    )
    path.write_bytes(bz2.compress(text.encode()))
    root, *pages = xml_elements(path, {"page"}, opening={"w"})
    assert root.get("lang") == "pt"
    assert [page.findtext("r/t") for page in pages] == ["a & b", "é"]


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16", "utf-8"])
def test_the_declared_encoding_is_used(write, encoding):
    path = write(f'<?xml version="1.0" encoding="{encoding}"?><a>São</a>', encoding)
    assert [element.text for element in xml_elements(path, {"a"})] == ["São"]


def test_namespace_entities_load_and_an_external_dtd_is_not_read(write, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ATTLIST a read CDATA "yes">')
    path = write('<!DOCTYPE a SYSTEM "a.dtd" [<!ENTITY b "urn:x:"><!ENTITY n "&b;y#">]><a i="&n;lake"/>')
    assert [element.attrib for element in xml_elements(path, {"a"})] == [{"i": "urn:x:y#lake"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "declarations",
    [
        '<!ENTITY e "ha">',
        '<!ENTITY n "urn:x"><!ENTITY e "&n;&n;">',
        '<!ENTITY n "urn:x"><!ENTITY e "urn:&#38;n;">',
        '<!ENTITY e "&later;"><!ENTITY later "urn:x">',
        f'<!ENTITY e "urn:{"x" * 200}">',
        '<!ENTITY e SYSTEM "other.txt">',
        '<!ENTITY % e SYSTEM "other.txt">%e;',
        '<!ENTITY % e "urn:x">',
        f'<!ATTLIST a b CDATA "{"x" * 201}">',
        f'<!--{"x" * 200_000}--><!ENTITY e "ha">',
    ],
    ids=lambda text: text[:50],
)
def test_other_entities_are_refused(write, declarations, encoding):
    with pytest.raises(InputError, match="line 2: refused, as it declares"):
        check_xml(write(f"<!DOCTYPE a [\n{declarations}]><a>&e;</a>", encoding))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        ("<a>\n<b></a>", r"line 2: not well-formed XML \(mismatched tag"),
        ("<a>\n\n<b>", "line 3: not well-formed"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>&nbsp;</a>', "undefined entity"),
        ('<?xml version="1.0" encoding="shift_jis"?><a/>', "Save it as UTF-8"),
        ('<?xml version="1.0" encoding="nonesuch"?><a/>', "Save it as UTF-8"),
        ("<a>R&D lab</a>", "a bare & as &amp;"),
        ("<a>" * 201, "over 200 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_faults_name_their_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        check_xml(write(text))


def test_one_element_has_a_limit_and_the_file_has_none(write, monkeypatch):
    monkeypatch.setattr(xml, "MAX_LINE", 200_000)
    path = write(f"<all>{'<a>some text here</a>' * 50_000}</all>")
    tracemalloc.start()
    count = sum(1 for _ in xml_elements(path, {"a"}))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 50_000
    assert peak < 3_000_000
    with pytest.raises(InputError, match="the element has over"):
        list(xml_elements(path, {"all"}))
