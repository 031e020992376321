#include "harness/files/column.hpp"

#include <random>

#include "../support.hpp"

using namespace ladder;
using namespace std::string_literals;

namespace {

struct Readable {
  const char* name;
  std::string text;
  ColumnRequest request;
  std::vector<float> values = {1.5f, -2, 1200};
};

const Readable kReadable[] = {
    {"Plain", "1.5\n-2\n1200\n"},
    {"NoLastNewline", "1.5\n-2\n1.2e3"},
    {"Header", "value\n1.5\n-2\n1200\n"},
    {"TitleAndBlankRows", "Sales, March 2024\n\nvalue\n1.5\n\n-2\n1200\n\n\n"},
    {"TitleWithAYear", "Results 2024\n1.5\n-2\n1200\n"},
    {"BomAndCrlf",
     "\xef\xbb\xbf"
     "1.5\r\n-2\r\n1200\r\n"},
    {"OldMacLineEnds", "1.5\r-2\r1200\r"},
    {"Utf16",
     "\xff\xfe"
     "7\0\n\0"
     "8\0"s,
     {},
     {7, 8}},
    {"Windows1252Name",
     "id;Gr\xf6\xdf"
     "e\n1;1,5\n2;-2\n3;1200\n",
     {"Größe"}},
    {"Comments", "# from savetxt\n1.5\n# more\n-2\n+1200\n"},
    {"ByName", "id,price\n1,1.5\n2,-2\n3,1200\n", {"price"}},
    {"ByNameInAnyCase", "id, Price \n1, 1.5\n2, -2\n3, 1200\n", {"price"}},
    {"ByNumber", "1,1.5\n2,-2\n3,1200\n", {"2"}},
    {"OnlyOneColumnOfNumbers", "name,price\na,1.5\nb,-2\nc,1200\n"},
    {"SemicolonsAndDecimalCommas",
     "Title;;\nid;price;note\n1;1,5;a\n;;\n2;-2;b\n3;1.200,0;c\n",
     {"price"}},
    {"SeparatorHint", "sep=;\nid;price\n1;1,5\n2;-2\n3;1200\n", {"price"}},
    {"DecimalCommasUnderOneHeading", "price\n1,5\n-2,0\n1200,0\n"},
    {"DecimalCommasOnSomeLines", "1,5\n-2\n1200\n"},
    {"DecimalCommasOnRequest", "1,5\n2,5\n", {"", ','}, {1.5f, 2.5f}},
    {"ColumnsOnRequest", "1,5\n2,5\n", {"2", '.'}, {5, 5}},
    {"Quotes", "name,price\n\"a, \"\"b\"\"\nc\",\"1.5\"\nd,-2\ne,\"1,200.0\"\n"},
    {"Tabs", "id\tunit price\n1\t1.5\n2\t-2\n3\t1200\n", {"unit price"}},
    {"Spaces", "id   price\n 1   1.5\n 2  -2\n 3   1200\n", {"price"}},
    {"TrailingDelimiters", "price,\n1.5,\n-2,\n1200,\n"},
    {"TrailingDelimitersAndNoHeader", "14,\n3,\n", {}, {14, 3}},
    {"PandasIndex", ",0\n0,1.5\n1,-2\n2,1200\n", {"2"}},
    {"YearsAsHeadings", "id,2023,2024\n1,9,1.5\n2,9,-2\n3,9,1200\n", {"2024"}},
    {"YearOverTheOnlyNumbers", "city,2024\nOslo,1.5\nRome,-2\nBern,1200\n", {"2024"}},
    {"TypesetMinusAndSpaces", "v\n1.5\n\u22122\n1\u00a0200\n"},
    {"ThreeDecimals", "1.250\n2.500\n", {}, {1.25f, 2.5f}},
    {"OneValue", "42", {}, {42}},
    {"AHashInAName", "item,price\nPen,1.5\n#2 pencil,-2\nInk,1200\n", {"price"}},
    {"AHashInTheFirstName", "colour,n\n#f00,1.5\nred,-2\nblue,1200\n"},
    {"ATotalCommentedOut", "item,price\na,1.5\n# so, on\nc,-2\nd,1200\n#Total,1199.5\n"},
    {"ADateCommentedOut", "day,v\n1 May,1.5\n#2 May,7\n3 May,-2\n4 May,1200\n"},
    {"ProseThatEndsInANumber", "n,v\na,1.5\n# as of May, 2024\nb,-2\nc,1200\n"},
    {"AFactAboveTheHeader", "Firm,Acme\nitem,price\na,1.5\nb,-2\nc,1200\n"},
    {"GroupsNamedOnce", "g,n,v\nA,a,1\nB,b,2\n,c,3\n", {}, {1, 2, 3}},
    {"AGroupsLabel", "item,price\nFruit,\na,1.5\nb,-2\nc,1200\n"},
    {"ACurrencyAndAYear", "EUR 2024\n1.5\n-2\n1200\n"},
    {"MatrixMarket", "%%MatrixMarket matrix array real general\n%\n3 1\n1.5\n-2\n1200\n"},
    {"MatrixMarketsSizesAreNoThousands",
     "%%MatrixMarket matrix array real general\n3 100\n1.5\n-2\n1200\n"},
    {"MatrixMarketsCoordinates",
     "%%MatrixMarket matrix coordinate real general\n%\n3 3 3\n1 1 1.5\n2 2 -2\n3 1 1200\n",
     {"3"}},
    {"SortedDecimals", "x\n2,5\n5,25\n7,75\n9,5\n12,5\n", {}, {2.5f, 5.25f, 7.75f, 9.5f, 12.5f}},
    {"AFlatPivotTable", "Row Labels,Sum of v\nFruit,1.5\nVeg,-2\nNuts,1200\n"},
    {"ResultsThatAreValues", "n,v\nFirst result,1.5\nSecond result,-2\nResult,1200\n"},
    {"AFlatPivotTableThatAddsUpByChance",
     "Row Labels,Count\na,2\nb,1\nc,1\nd,5\n",
     {},
     {2, 1, 1, 5}},
    {"RepeatedResults",
     "n,g\nTrial 1 result,9.81\nTrial 2 result,9.79\nTrial 3 result,9.8\n",
     {},
     {9.81f, 9.79f, 9.8f}},
    {"AWordNearTheSumOfFigures", "n,v\n7up,1000\n3M tape,4\nPencil,1001\n", {}, {1000, 4, 1001}},
    {"QuantilesAsHeadings", "name,0.25,0.5\na,9,1.5\nb,9,-2\nc,9,1200\n", {"0.5"}},
    {"RepeatedHeadingsOverZeros", "t,v,v\n0,0,0\n0.1,1.5,1.25\n", {"2"}, {0, 1.5}},
    {"ValuesThatResembleQuantiles", "a,0.5,0.25\nb,0.3,0.7\n", {"2"}, {0.5, 0.3f}},
    {"ALongerNameThatIsTheSumByChance",
     "n,v\nPad,10\nPen,20\nPen set,30\nInk,7\n",
     {},
     {10, 20, 30, 7}},
    {"RepeatedHeadings", "x,x\n7,1.5\n8,-2\n9,1200\n", {"2"}},
    {"AResultThatIsTheSumByChance",
     "n,v\nFirst result,10\nSecond result,12\nThird result,22\nLast,5\n",
     {},
     {10, 12, 22, 5}},
    {"MatlabsComment", "% 5\n1.5\n-2\n1200\n"},
    {"CountsBesidePrices", "qty,price\n7,$5\n2,$6\n", {}, {7, 2}},
    {"APrintedFrame", "        x  y\n0     1.5  5\n1    -2.0  5\n2  1200.0  5\n", {"x"}},
    {"RsWriteTable", "\"x\" \"y\"\n\"1\" 1.5 5\n\"2\" -2 5\n\"3\" 1200 5\n", {"x"}},
    {"RsWriteCsv", "\"\",\"x\"\n\"1\",1.5\n\"2\",-2\n\"3\",1200\n", {"x"}},
    {"RsWriteTableWithCommas", "\"x\"\n\"1\",14\n\"2\",3\n", {"x"}, {14, 3}},
    {"RsWriteTableWithDecimalCommas", "\"x\"\n\"Jan\" 12,5\n\"Feb\" 40,25\n", {}, {12.5f, 40.25f}},
    {"MatlabsPrintedTable", "   x\n  ____\n\n   1.5\n    -2\n  1200\n"},
    {"MatlabsPrintedTableOfTwo", " id    x\n __  ____\n\n  7   1.5\n  8    -2\n  9  1200\n", {"x"}},
    {"SavetxtsHeader", "# a run\n# t,x\n7,1.5\n8,-2\n9,1200\n", {"x"}},
    {"SavetxtsHeaderOverIntegers", "# t,x\n7,14\n8,3\n", {"x"}, {14, 3}},
    {"ANumberInACommentIsNoName", "# 2 runs\n7 1.5\n8 -2\n9 1200\n", {"2"}},
    {"ADashForNoUnit", "item,x\n,-\nPen,1.5\nInk,-2\nNib,1200\n"},
    {"OneDatedRow", "2024-01-01,42.5\n", {}, {42.5f}},
    {"DatedValuesThatLookLikeYears", "2024-01-01,1999\n2024-01-02,2004\n", {}, {1999, 2004}},
    {"RsPrintedNumber", "[1] 42.5\n", {}, {42.5f}},
    {"SwissThousands", "n;v\na;1.5\nb;-2\nc;1’200.00\n"},
    {"DecimalsThatCountUp", "x\n1,5\n2,5\n3,5\n4,5\n5,5\n", {}, {1.5f, 2.5f, 3.5f, 4.5f, 5.5f}},
    {"ASeriesThatStartsAtOne", ",x\n0,1\n1,5\n2,9\n", {"2"}, {1, 5, 9}},
    {"OctavesIntegers",
     "# name: i\n# type: int32 matrix\n# ndims: 2\n 2 1\n 14\n 3\n",
     {},
     {14, 3}},
    {"OctavesCells",
     "# name: c\n# name: <cell-element>\n14\n\n# name: <cell-element>\n3\n",
     {},
     {14, 3}},
    {"ARuleUnderTheHeader", "| a | b |\n|---|---|\n| x | 1.5 |\n| y | -2 |\n| z | 1200 |\n", {"b"}},
    {"AUnitUnderTheName", "price\n$\n1.5\n-2\n1200\n"},
    {"ARowOfUnits", "name,mass\n,kg\na,1.5\nb,-2\nc,1200\n"},
    {"NotesLeftOff", "id,price,note\n1,1.5,new\n2,-2\n3,1200\n", {"price"}},
    {"DatesBesideTheNumbers", "day,v\n2024-01-01,1.5\n2024-01-02,-2\n2024-01-03,1200\n"},
    {"AFirmNamedTotal", "firm,v\nShell,1.5\nTotal,-2\nMax,1200\n"},
    {"DecimalCommasBetweenBlanks", "a b\n1,5 1,5\n2,5 -2,0\n3,5 1200,0\n", {"b", ','}},
    {"ZerosAndThenTwoEqualValues", "0\n0\n125\n125\n", {}, {0, 0, 125, 125}},
    {"ALastValueThatIsTheSumByChance", "1\n2\n3\n6\n", {}, {1, 2, 3, 6}},
    {"RoundValuesThatAddUpByChance", "n,v\na,10\nb,20\nc,30\nd,60\n", {}, {10, 20, 30, 60}},
    {"Doublings", "32\n32\n64\n128\n256\n", {}, {32, 32, 64, 128, 256}},
    {"GrandInAName", "n,v\nLima,1\nOslo,2\nGrand Rapids,3\n", {}, {1, 2, 3}},
    {"MaxWithTheLeast", "n,v\nAnn,1\nBob,5\nMax,1\n", {}, {1, 5, 1}},
    {"MinAmongEquals", "n,v\nAnn,2\nBob,2\nMin,2\n", {}, {2, 2, 2}},
    {"ADigitInOneName", "item,n\nA4 paper,1973\nInk,1978\n", {}, {1973, 1978}},
    {"ACodeAmongNotes", "n,note\n1,new\n2,A1\n3,old\n", {}, {1, 2, 3}},
    {"ADatedFirstValueLikeAYear", "2024-01-01,1958\n2024-01-02,16\n", {}, {1958, 16}},
    {"OneTable", "Table,1\nChair,4\n", {}, {1, 4}},
    {"ATitleAsWideAsTheHeader", "Sales report\nitem mass\nPen 7\nInk 9\n", {}, {7, 9}},
    {"MoreTitlesThanRows", "Acme\nSales\nMarch\nid,price\n1,30\n2,60\n", {"price"}, {30, 60}},
};

struct Refused {
  const char* name;
  std::string text;
  const char* message;
  ColumnRequest request = {};
};

const Refused kRefused[] = {
    {"Empty", "\n\n", "is empty"},
    {"OnlyAHeader", "price\n", "holds no numbers"},
    {"Binary", "1\n\0\n2"s, "neither text nor"},
    {"AWord", "1\n2\nthree\n4\n", "line 3: 'three' is not a number"},
    {"ADamagedFirstValue", "1x\n2\n3\n", "line 1: '1x' is not a number"},
    {"ADamagedValueUnderAHeader", "price\n1.2.3\n2\n3\n", "line 2: '1.2.3' is not a number"},
    {"AWordUnderAHeader", "a,b\n1,oops\n2,3\n4,5\n", "line 2: 'oops'", {"b"}},
    {"ARowOfWordsUnderAHeader", "name,b\nx,oops\ny,3\nz,5\n", "line 2: 'oops'", {"b"}},
    {"ASpreadsheetError", "1\n#N/A\n3\n", "line 2: '#N/A'"},
    {"NotANumber", "nan\n2\n", "line 1: 'nan' is not a finite float"},
    {"TooLarge", "1\n1e39\n", "line 2: '1e39' is not a finite float"},
    {"AnEmptyCell", "a,b\n1,2\n3,\n", "line 3: column 2 is empty", {"b"}},
    {"AnExtraCell", "a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells", {"b"}},
    {"AnOpenQuote", "a,b\n1,2\n3,\"4\n5,6\n", "line 3: a quote is never closed", {"b"}},
    {"SeveralColumns", "a,b\n1,2\n", "choose with --column: 1 'a', 2 'b'"},
    {"NoSuchName", "a,b\n1,2\n", "has no column 'c'", {"c"}},
    {"OctavesFoldedRow", "d =\n\n Columns 1 through 3:\n\n 1 2 3\n\n Column 4:\n\n 4\n",
     "line 3 opens a printed array"},
    {"ANameInProse", "# the x values\n7 1.5\n8 2\n", "has no column 'x'", {"x"}},
    {"ColumnZero", "a,b\n1,2\n", "has no column '0'", {"0"}},
    {"TwoOfThatName", "a,a\n1,2\n", "more than one column 'a'", {"a"}},
    {"OneNumberOrTwo", "1,5\n2,5\n", "line 1: '1,5' could be one number or 2 columns"},
    {"ThousandsOrDecimals", "a;b\nx;1,234\ny;2,345\n", "line 2: '1,234' could be 1234 or 1.234"},
    {"BothDecimalMarks", "a;b\nx;1.5\ny;2,5\n", "line 3: '2,5' is not a number with '.'"},
    {"AYearThatCouldBeData", "city,2024\nOslo,1.5\nRome,2\n", "line 1 could be a header"},
    {"AMissingFirstValue", "price\nn/a\n2\n", "line 2: 'n/a'"},
    {"AHedgedFirstValue", "price\nabout 1.5\n2\n", "line 2: 'about 1.5'"},
    {"ATotalAtTheFoot", "item,price\na,1\nb,2\nTotal,3\n", "line 4 looks like a total"},
    {"ATotalThenAnAverage", "n,v\na,10\nb,20\nTotal,30\nAverage,15\n", "line 4 looks like a total"},
    {"ASubtotal", "n,v\na,10\nb,20\nFruit total,30\nc,5\n", "line 4 looks like a total"},
    {"ATotalAtTheTop", "n,v\nAll,30\na,10\nb,20\n", "line 2 looks like a total"},
    {"ATotalWithNoLabel", "n,v\na,10\nb,20\n,30\n", "line 4 looks like a total"},
    {"AnAutoSum", "1.25\n2.5\n4\n7.75\n", "line 4 looks like a total"},
    {"OnlyStatistics", ",x\ncount,4\nmean,2.5\n50%,2\n", "line 2 looks like a total"},
    {"AWrappedList", "1 2 3 4 5\n6\n", "line 1: '1 2 3 4 5' is not a number"},
    {"AnAverageInMoreWords", "n,v\na,10\nb,20\nAverage price,15\n", "line 4 looks like a total"},
    {"ACountAtTheFoot", "n,v\na,10\nb,20\nNumber of rows,2\n", "line 4 looks like a total"},
    {"ATotalInAnotherLanguage", "n,v\na,10\nb,20\nc,5\nToplam,35\n", "line 5 looks like a total"},
    {"ARemarkOnTheFirstValue", "1 # one\n2\n3\n", "line 1: '1 # one' is not a number"},
    {"AFirstNameOfFewerWords", "Pen 1\nBlue ink 2\nRed ink 3\n", "line 1 could be a header"},
    {"WeightsBesideYears", "year,mass\n2020,5 kg\n2021,6 kg\n", "several columns"},
    {"APrintedMatrix", "array([[1, 2, 3],\n       [4, 5, 6]])\n", "several columns"},
    {"Json", "[1, 2, 3]\n", "line 1 opens JSON"},
    {"APrintedArray", "array([1, 2, 3])\n", "line 1 has several columns"},
    {"AShortRow", "a,b,c\n1,10,100\n2,200\n3,30,300\n", "line 3 has 2 cells", {"b"}},
    {"AShortRowThatEndsInText", "a,b,c,d\n1,2,3,x\n2,3,y\n3,4,5,z\n", "line 3 has 3 cells", {"b"}},
    {"AShortFirstRow", "n,a,b\nx,5\ny,2,3\nz,4,5\n", "line 2 has 2 cells", {"2"}},
    {"AMissingValueInTheFirstRow", "name,price\nPen,n/a\nInk,2\nPad,3\n", "line 2: 'n/a'"},
    {"AnEmptyCellInTheFirstRow",
     "name,price\nPen,\nInk,2\n",
     "line 2: column 2 is empty",
     {"price"}},
    {"AFirstDateWithNoValue", "day,v\n2024-01-05,\n2024-01-06,2\n", "line 2: column 2 is empty"},
    {"DecimalsOrNumberedRows", "x\n1,14\n2,3\n3,27\n4,9\n5,41\n", "line 2: '1,14' could be one"},
    {"RsPrintedSeries", "Start = 2001\nEnd = 2002\nFrequency = 1\n[1] 4.50 6.25\n",
     "several columns"},
    {"ACommentOrARow", "item,price\nPen,1\n# pencil,10\n", "line 3 could be a comment"},
    {"ACountAtTheTop", "Row count,2\na,1\nb,5\n", "line 1 looks like a total"},
    {"AFactAboutTheFile", "Version,1.0\na,1\nb,2\n", "line 1 could be a header"},
    {"ATotalOfTwoInTurkish", "n,v\na,10\nb,20\nToplam,30\n", "line 4 looks like a total"},
    {"AnyWordUnderDates", "n,v\n1 May,10\n2 May,20\nYekun,30\n", "line 4 looks like a total"},
    {"TotalsOfTwoColumns", "n,v,w\na,1,2\nb,2,4\n,3,6\n", "line 4 looks like a total", {"v"}},
    {"StatisticsOfTwoColumns", ",x,y\ncount,4,4\nmean,9,6\n50%,2,1\n", "line 2 looks", {"x"}},
    {"TwoLevelsOfNames", ",a,a\n,1,2\n0,1,2\n1,3,4\n", "line 2 could be a header", {"2"}},
    {"ANumberedTitle", "Table 1\nPen 1\nInk 2\n", "line 1 could be a header"},
    {"ATotalWithAWideColon", "n,v\na,10\nb,20\n合計：,30\n", "line 4 looks like a total"},
    {"ACurrencyCode", "USD 5\n2\n3\n", "line 1: 'USD 5'"},
    {"APrintedScalar", "np.float64(1.5)\n2\n", "line 1: 'np.float64(1.5)'"},
    {"CodesBesideNothing", "zip,v\n01234,n/a\n02345,n/a\n", "several columns"},
    {"AWordInTheFirstRow", "name,price\nPen,free\nInk,2\n", "line 2 could be a header"},
    {"ABadFirstRowAndNoHeader", "1,oops\n2,3\n4,5\n", "line 1 could be a header", {"1", '.'}},
    {"ACurrencyOnTheFirstValue", "€5\n2\n3\n", "line 1: '€5'"},
    {"PricesBesideUnnamedCounts", "7,$5\n2,$6\n", "several columns"},
    {"WeightsBesideRowNumbers", "id,mass\n1,5 kg\n2,6 kg\n", "several columns"},
    {"AHeaderOneCellShort", "x,y\n1,10,5\n2,20,5\n", "line 2 has 3 cells under a header", {"x"}},
    {"AHeadingOfTwoWords", "unit price qty\n1 2\n3 4\n", "under a header of 3", {"price"}},
    {"PandasDefaultHeader", "0,1,2\n1.5,2.5,3.5\n", "line 1 could be a header", {"2"}},
    {"MatlabsScaleFactor", "x =\n\n   1.0e+03 *\n\n    1.2000\n    2.5000\n",
     "line 3: '1.0e+03 *'"},
    {"TwoOctaveVariables", "# name: x\n1\n2\n# name: y\n3\n", "line 4 starts another"},
    {"ARepeatedHeader", ",0\n0,1.5\n,0\n0,2.5\n", "line 3 repeats the header", {"2"}},
    {"AQuoteThatSwallowsRows", "n,v\na,1\n\"b,2\nc,3\n\"d\",4\n", "line 3: a quote is not closed"},
    {"PointsThatMayPartThousands", "950\n1.200\n12.500\n", "line 2: '1.200' could be 1.2 or 1200"},
    {"CommasOrBlanks", "item price\nPen 1,5\nInk 2,5\n", "line 2 could be parted"},
    {"SomeOfRsNumberedRows", "x\n2,10\n5,20\n7,35\n9,4\n12,8\n", "line 2: '2,10' could be one"},
    {"LibreOfficesSubtotals", "n,v\nA,10\nA,20\nA Result,30\nB,35\n", "line 4 looks like a total"},
    {"ARoundedTotalWithNoLabel", "n,v\na,10.3\nb,20.3\nc,35.3\n,66\n", "line 5 looks like a total"},
    {"ANestedPivotTable", "Row Labels,Sum of v\nFruit,30\napple,10\npear,20\nVeg,5\nkale,5\n",
     "line 2 looks like a total"},
    {"LibreOfficesErrorInTheFirstRow", "Err:502\n20\n35\n", "line 1: 'Err:502'"},
    {"YearsAsASecondLevel", ",v,v\nyear,2022,2023\na,1,2\n", "line 2 could be a header", {"3"}},
    {"NumbersAsASecondLevel", "v,v\n1,2\n1.5,2.0\n", "line 2 could be a header", {"2"}},
    {"QuantilesByPosition", "name,0.25,0.5\na,1.5,2\n", "line 1 could be a header", {"3"}},
    {"ASecondLevelOverRowNumbers",
     ",v,v\nyear,2022,2023\n0,1.5,2\n1,3,4\n",
     "line 2 could be a header",
     {"3"}},
    {"QuantilesOutOfOrder", "g,0.5,0.05,0.95\nA,1.5,2,3\n", "line 1 could be a header", {"3"}},
    {"YearsAsAMiddleLevel",
     ",v,v\nyear,2022,2022\nquarter,1,2\na,1.5,2\n",
     "line 2 could be a header",
     {"3"}},
    {"QuantilesOfGroups", "g,0.25,0.5\nA,1.5,2\n", "line 1 could be a header", {"3"}},
    {"MoreTitlesThanRows", "Acme\nSales\nMarch\nid,price\n1,30\n2,60\n", "several columns"},
    {"ATitlesYearOverYears", "Results 2024\n\nA 1958\nB 1981\n", "line 1 could be a header"},
    {"AGrandTotal", "n,v\na,10\nb,20\nGrand Total,99\n", "line 4 looks like a total"},
    {"AMaximum", "n,v\na,10\nb,20\nMax,20\n", "line 4 looks like a total"},
    {"OnePriceAmongWords", "id,price\n1,free\n2,$5\n3,free\n", "several columns"},
    {"ABadFirstRowNamedLikeAHeading", "product,price\nKey,free\nInk,2\n", "line 2 could be a"},
    {"TheSameBetweenBlanks", "product price\nKey free\nInk 2\n", "line 2 could be a header"},
    {"OneDamagedValueAmongWords", "id,price\n1,free\n2,12x\n3,free\n", "several columns"},
    {"GrandAlone", "n,v\na,10\nb,20\nc,5\nGrand,35\n", "line 5 looks like a total"},
    {"AGermanSpreadsheetError", "1\n#WERT!\n3\n", "line 2: '#WERT!'"},
};

std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                const char* fortran = "False") {
  const std::string header =
      "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return std::string(kNpyMagic) + "\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::vector<float> npy_values(const std::string& bytes, const char* column = "") {
  return parse_npy_column(bytes, {column}).values;
}

const auto kByName = [](const auto& info) { return info.param.name; };

class ReadableText : public testing::TestWithParam<Readable> {};
TEST_P(ReadableText, GivesItsValues) {
  EXPECT_EQ(parse_text_column(GetParam().text, GetParam().request).values, GetParam().values);
}
INSTANTIATE_TEST_SUITE_P(Column, ReadableText, testing::ValuesIn(kReadable), kByName);

class RefusedText : public testing::TestWithParam<Refused> {};
TEST_P(RefusedText, NamesTheCause) {
  EXPECT_THAT(error_of([] { parse_text_column(GetParam().text, GetParam().request); }),
              HasSubstr(GetParam().message));
}
INSTANTIATE_TEST_SUITE_P(Column, RefusedText, testing::ValuesIn(kRefused), kByName);

TEST(Column, SaysWhichLinesItPassedOver) {
  EXPECT_THAT(parse_text_column("Title\n# a\nprice\n1\n#2\n#3\n", {}).notes,
              ElementsAre(HasSubstr("line 1"), HasSubstr("line 3"), HasSubstr("line 2"),
                          HasSubstr("line 5 is taken for a comment"), HasSubstr("line 6")));
  EXPECT_THAT(parse_text_column("1\n\"\"\n2\n\n", {}).notes, ElementsAre("line 2 is blank"));
  EXPECT_THAT(parse_text_column("v\n\n1\n", {}).notes,
              ElementsAre(HasSubstr("line 1"), "line 2 is blank"));
  EXPECT_THAT(parse_text_column("0\n1.5\n2.0\n", {}).notes, ElementsAre(HasSubstr("pandas")));
  EXPECT_THAT(parse_text_column("\"\"\n1\n", {}).notes, ElementsAre("line 1 is blank"));
  EXPECT_THAT(parse_text_column("x\n1,7\n2,19\n", {}).notes,
              ElementsAre(HasSubstr("line 1"), HasSubstr("If the rows are numbered")));
  EXPECT_THAT(parse_text_column("My data\n10,25\n20,15\n", {}).notes,
              ElementsAre(HasSubstr("line 1"), HasSubstr("--decimal point --column 2")));
  EXPECT_THAT(parse_text_column("1,2\n1.5,2.0\n", {"2"}).notes, ElementsAre(HasSubstr("pandas")));
  EXPECT_THAT(parse_text_column("0\n1.5\n2\n", {}).notes, ElementsAre());
  EXPECT_THAT(parse_text_column("10\n20\n30\n60\n", {}).notes,
              ElementsAre(HasSubstr("line 4 is the sum of the values above it")));
  EXPECT_THAT(parse_text_column("qty,price\n7,$5\n", {}).notes,
              ElementsAre(HasSubstr("line 1"), HasSubstr("column 1 is read")));
}

TEST(Column, QuotesTheHeadingOfTheColumnThatItRead) {
  for (const char* text :
       {"    x  y\n0  10  5\n1  20  7\n", ",x,y\n0,10,5\n1,20,7\n",
        "\"x\" \"y\"\n\"a\" 10 5\n\"b\" 20 7\n", "\"x\",\"y\"\n\"a\",10,5\n\"b\",20,7\n"}) {
    for (const std::string name : {"x", "y"}) {
      EXPECT_THAT(parse_text_column(text, {name}).notes,
                  ElementsAre("line 1 is taken for a heading: '" + name + "'"))
          << text;
    }
  }
  EXPECT_THAT(parse_text_column(",Sales,\nid,x,y\n1,10,5\n2,20,7\n", {"y"}).notes,
              ElementsAre("line 1 is taken for a heading: 'Sales'", HasSubstr("'y'")));
}

TEST(Column, NamesTheFile) {
  EXPECT_THAT(error_of([] { read_column("no/such.csv", {}); }),
              HasSubstr("no/such.csv: No such file"));
  EXPECT_THAT(error_of([] { read_column(".", {}); }), HasSubstr("Is a directory"));
}

TEST(Npy, ReadsEachTypeAndOrder) {
  EXPECT_THAT(npy_values(npy("<f4", "(2,)", bytes_of<float>({1.5f, -2}))), ElementsAre(1.5f, -2));
  EXPECT_THAT(npy_values(npy("<f8", "(1, 2)", bytes_of<double>({1.5, -2}))), ElementsAre(1.5f, -2));
  EXPECT_THAT(npy_values(npy("<f2", "(2,)", bytes_of<uint16_t>({0x3e00, 0x8001}))),
              ElementsAre(1.5f, -0x1p-24f));
  EXPECT_THAT(npy_values(npy(">i2", "(1,)", "\xff\xfe")), ElementsAre(-2));
  EXPECT_THAT(npy_values(npy("<f4", "(0,)", "")), ElementsAre());
  EXPECT_THAT(npy_values(npy("|u1", "(2, 2)", "\1\2\3\4"), "2"), ElementsAre(2, 4));
  EXPECT_THAT(npy_values(npy("|u1", "(2, 2)", "\1\2\3\4", "True"), "2"), ElementsAre(3, 4));
}

TEST(Npy, RefusesWhatItCannotRead) {
  const auto refusal = [](const std::string& bytes) {
    return error_of([&] { npy_values(bytes); });
  };
  EXPECT_THAT(refusal(npy("<f4", "(3,)", "1234")), HasSubstr("4 bytes follow"));
  EXPECT_THAT(refusal(npy("<c8", "(0,)", "")), HasSubstr("complex"));
  EXPECT_THAT(refusal(npy("|u1", "(2, 2)", "1234")), HasSubstr("--column 1 to 2"));
  EXPECT_THAT(refusal(npy("|u1", "(1, 1, 1)", "1")), HasSubstr("3 dimensions"));
  EXPECT_THAT(refusal(npy("<f4", "(1,)", bytes_of<uint32_t>({0x7fc00000}))),
              HasSubstr("index 0 is NaN"));
}

TEST(Column, ADamagedFileIsReadOrRefusedAndNothingElse) {
  std::mt19937 random(1);
  const auto damaged = [&](std::string bytes) {
    constexpr std::string_view kLikely = "0123456789,;.\"\n\t #-e()";
    for (int k = 0; k < 3 && !bytes.empty(); ++k)
      bytes[random() % bytes.size()] = kLikely[random() % kLikely.size()];
    return bytes.substr(0, random() % 4 == 0 ? random() % (bytes.size() + 1) : bytes.size());
  };
  for (int round = 0; round < 200; ++round) {
    for (const Readable& sample : kReadable) {
      EXPECT_NO_THROW(error_of([&] { parse_text_column(damaged(sample.text), sample.request); }));
    }
    EXPECT_NO_THROW(error_of([&] { npy_values(damaged(npy("|u1", "(2, 2)", "1234")), "1"); }));
  }
}

}  // namespace
