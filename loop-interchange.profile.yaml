--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20711
  - Start: 1798865263946943262
  - End: 1798865264009968616
  - Cpu: 63893000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20714
  - Start: 1798865264134859153
  - End: 1798865264194197422
  - Cpu: 60046000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20717
  - Start: 1798865264324909230
  - End: 1798865264364889221
  - Cpu: 40656000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20720
  - Start: 1798865264493458301
  - End: 1798865264538818611
  - Cpu: 40681000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20723
  - Start: 1798865264702292703
  - End: 1798865264781698263
  - Cpu: 80017000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20726
  - Start: 1798865264949180983
  - End: 1798865265032307470
  - Cpu: 82656000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20729
  - Start: 1798865265220004724
  - End: 1798865265290089308
  - Cpu: 70497000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20732
  - Start: 1798865265477503296
  - End: 1798865265551025171
  - Cpu: 70768000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20735
  - Start: 1798865265772234744
  - End: 1798865265858897331
  - Cpu: 87149000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20738
  - Start: 1798865266080960516
  - End: 1798865266167233537
  - Cpu: 86775000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20741
  - Start: 1798865266570599544
  - End: 1798865266691006830
  - Cpu: 120853000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 20744
  - Start: 1798865267072083468
  - End: 1798865267193566018
  - Cpu: 122087000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21872
  - Start: 1798865347758487255
  - End: 1798865347794715984
  - Cpu: 37079000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21875
  - Start: 1798865347921283048
  - End: 1798865347957840020
  - Cpu: 37315000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21879
  - Start: 1798865348085989420
  - End: 1798865348123771081
  - Cpu: 38613000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21882
  - Start: 1798865348252429485
  - End: 1798865348289983063
  - Cpu: 38340000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21885
  - Start: 1798865348461670898
  - End: 1798865348536678915
  - Cpu: 75686000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21888
  - Start: 1798865348708642013
  - End: 1798865348784077792
  - Cpu: 76254000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21892
  - Start: 1798865348971995176
  - End: 1798865349042661363
  - Cpu: 71300000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21895
  - Start: 1798865349231879901
  - End: 1798865349302608462
  - Cpu: 71515000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21899
  - Start: 1798865349529853818
  - End: 1798865349617691829
  - Cpu: 88615000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21902
  - Start: 1798865349843372286
  - End: 1798865349929500380
  - Cpu: 86917000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21906
  - Start: 1798865350317426513
  - End: 1798865350437411534
  - Cpu: 120747000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 21910
  - Start: 1798865350832795896
  - End: 1798865350951951202
  - Cpu: 119871000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23334
  - Start: 1798865480605740948
  - End: 1798865480645341970
  - Cpu: 40189000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23339
  - Start: 1798865480812411991
  - End: 1798865480854984795
  - Cpu: 40093000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23344
  - Start: 1798865481033060151
  - End: 1798865481129565657
  - Cpu: 95662000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23353
  - Start: 1798865481359262003
  - End: 1798865481483730777
  - Cpu: 97415000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23359
  - Start: 1798865481638442361
  - End: 1798865481709743062
  - Cpu: 71962000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23366
  - Start: 1798865481863454134
  - End: 1798865481935612952
  - Cpu: 72631000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23371
  - Start: 1798865482148484316
  - End: 1798865482251743573
  - Cpu: 103815000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 23382
  - Start: 1798865482460691194
  - End: 1798865482563257060
  - Cpu: 103116000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22271
  - Start: 1798866570559680023
  - End: 1798866570616075853
  - Cpu: 57075000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22277
  - Start: 1798866570680512687
  - End: 1798866570736975728
  - Cpu: 57072000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22294
  - Start: 1798866570983953193
  - End: 1798866571142888038
  - Cpu: 159454000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22305
  - Start: 1798866571378107668
  - End: 1798866571532544289
  - Cpu: 154530000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22320
  - Start: 1798866571639130252
  - End: 1798866571713639429
  - Cpu: 71702000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22328
  - Start: 1798866571819658230
  - End: 1798866571890766772
  - Cpu: 71837000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22330
  - Start: 1798866571971997052
  - End: 1798866572051701270
  - Cpu: 80471000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22337
  - Start: 1798866572133493644
  - End: 1798866572211356367
  - Cpu: 78367000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22344
  - Start: 1798866572322931350
  - End: 1798866572413136576
  - Cpu: 87512000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22355
  - Start: 1798866572525800084
  - End: 1798866572612072385
  - Cpu: 86580000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22373
  - Start: 1798866572764448562
  - End: 1798866572824686351
  - Cpu: 60743000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22378
  - Start: 1798866572973050795
  - End: 1798866573033215534
  - Cpu: 60660000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22387
  - Start: 1798866573185247726
  - End: 1798866573271726156
  - Cpu: 87064000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 22396
  - Start: 1798866573417470515
  - End: 1798866573502676204
  - Cpu: 85618000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 29790
  - Start: 1798866667846894629
  - End: 1798866667923993426
  - Cpu: 77464000
...
--- !Analysis
Pass: loop-interchange
Name: Process
Function: ''
Args:
  - Id: 29802
  - Start: 1798866668005206500
  - End: 1798866668082825166
  - Cpu: 76694000
...
